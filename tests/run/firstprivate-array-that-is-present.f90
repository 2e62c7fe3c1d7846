! flags: -acc
! A firstprivate array starts as the host's copy, even where the device has another.
! needs separate memory
program main
  implicit none
  integer, parameter :: n = 1013
  integer :: w(-1:5), r(n), i
  w = 1
  !$acc data copyin(w)
  w = [(10*i, i = -1, 5)]
  !$acc parallel loop firstprivate(w) copyout(r)
  do i = 1, n
    r(i) = w(mod(i, 7) - 1)
  end do
  !$acc end data
  if (any(r /= [(10*(mod(i, 7) - 1), i = 1, n)])) error stop 1
  print '(a)', 'PASS'
end program
