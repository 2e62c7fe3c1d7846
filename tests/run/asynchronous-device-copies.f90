! flags: -mp=gpu
! An asynchronous copy waits for the task that it depends on.
program main
  use iso_c_binding
  use omp_lib
  implicit none
  integer(c_size_t), parameter :: n = 50, zero = 0
  integer, target :: sent(n), received(n)
  integer, pointer :: on_device(:)
  integer(omp_depend_kind) :: after_filling(1)
  integer :: device, host, status
  type(c_ptr) :: memory
  device = omp_get_default_device()
  host = omp_get_initial_device()
  memory = omp_target_alloc(4*n, device)
  sent = 0
  received = 0
  !$omp depobj(after_filling(1)) depend(in: sent)
  !$omp parallel num_threads(1)
  !$omp task depend(out: sent)
  sent = 6
  !$omp end task
  status = omp_target_memcpy_async(memory, c_loc(sent), 4*n, zero, zero, device, host, 1, after_filling)
  !$omp end parallel
  call c_f_pointer(memory, on_device, [n])
  !$omp target has_device_addr(on_device)
  on_device = on_device + 1
  !$omp end target
  status = status + omp_target_memcpy_rect_async(c_loc(received), memory, 4_c_size_t, 1, [n - 1], [zero + 1], [zero], &
                                                 [n], [n], host, device, 0)
  !$omp taskwait
  if (status /= 0 .or. received(1) /= 0 .or. any(received(2:) /= 7)) error stop 1
  call omp_target_free(memory, device)
  print '(a)', 'PASS'
end program
