! flags: -mp=gpu
! A false if clause may be guarding a dependence, so the loop then runs in order.
program main
  implicit none
  integer, parameter :: n = 400003
  integer, allocatable :: a(:)
  integer :: i, lag
  allocate(a(0:n))
  do lag = 0, 1
    a = 1
    !$omp target teams distribute parallel do if(lag == 0)
    do i = 1, n
      a(i) = a(i) + a(i - lag)
    end do
    if (a(n) /= merge(2, n + 1, lag == 0)) error stop 1
  end do
  print '(a)', 'PASS'
end program
