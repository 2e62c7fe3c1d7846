! flags: -acc
! Each form of OpenACC's data routines works at every call, and a device number past the last never means the host.
! needs separate memory
program often
  use openacc
  use iso_c_binding, only: c_ptr
  implicit none
  integer :: a(6), b(6), queues(3), i
  type(c_ptr) :: buffer

  call acc_set_device_num(acc_get_num_devices(acc_device_nvidia), acc_device_nvidia)
  if (acc_get_device_type() /= acc_device_nvidia .or. acc_get_device_num(acc_device_nvidia) /= 0) error stop 1
  a = 1
  b = 2
  call acc_copyin(a(1:6))
  call acc_pcopyin(a)
  call acc_copyin(a(1), 24)
  call acc_copyin_async(b, 1)
  call acc_copyin_async(b(1), 24, 1)
  call acc_copyin_async(b, async=1)
  !$acc parallel loop present(a, b) async(1)
  do i = 1, 6
    a(i) = a(i) + i * b(i)
  end do
  queues = [acc_async_sync, 1, acc_async_sync]
  if (acc_wait_any(3, queues) /= 2 .or. acc_wait_any(2, queues(1:3:2)) /= -1) error stop 2
  call acc_update_self(a(1:2))
  call acc_update_self(a(6), 4)
  if (any(a /= [3, 5, 1, 1, 1, 13])) error stop 3

  call acc_memcpy_d2d(b, a, 12, 0, 0)
  call acc_copyout_finalize_async(b, 2)
  call acc_wait_device(2, 0)
  if (any(b /= [3, 5, 7, 2, 2, 2]) .or. .not. acc_async_test_all_device(0)) error stop 4
  buffer = acc_malloc(24_8)
  call acc_memcpy_device_async(buffer, acc_deviceptr(a), 24, 1)
  call acc_memcpy_from_device_async(b, buffer, 24, 1)
  call acc_wait_all_device(0)
  if (any(b /= [3, 5, 7, 9, 11, 13])) error stop 5
  call acc_free(buffer)
  call acc_delete(a)
  call acc_delete(a(1), 24)
  if (.not. acc_is_present(a)) error stop 6
  call acc_delete(a)
  if (acc_is_present(a) .or. acc_get_default_async() < 0) error stop 7
  print '(a)', 'PASS'
end program
