! flags: -acc -i8
! OpenACC's routines move data and choose devices, with integers of any kind, through the header as through the module.
! needs separate memory
program routines
  implicit none
  include 'openacc_lib.h'
  integer :: a(8), i
  character(40) :: name

  a = 1
  call acc_copyin(a)
  call acc_create_async(a(1), 64, 1)
  call acc_wait(1_4)
  !$acc parallel loop present(a) async(2)
  do i = 1, 8
    a(i) = a(i) + i
  end do
  call acc_update_self_async(a(3:4), 2)
  call acc_wait_all()
  if (any(a /= [1, 1, 4, 5, 1, 1, 1, 1]) .or. .not. acc_async_test(2)) error stop 1
  call acc_delete(a)
  if (.not. acc_is_present(a(8), 8)) error stop 2
  call acc_copyout_finalize(a)
  if (a(8) /= 9 .or. acc_is_present(a)) error stop 3

  if (acc_get_device_type() /= acc_device_nvidia .or. acc_get_num_devices(acc_device_not_host) < 1) error stop 4
  call acc_get_property_string(0, acc_device_nvidia, acc_property_name, name)
  if (name == '' .or. acc_get_property(0, acc_device_current, acc_property_memory) <= 0) error stop 5
  !$acc set device_type(host) default_async(3)
  if (acc_get_device_type() /= acc_device_host .or. acc_get_default_async() /= 3) error stop 6
  !$acc init device_type(nvidia)
  if (acc_get_device_type() /= acc_device_nvidia) error stop 7
  !$acc shutdown
  print '(a)', 'PASS'
end program
