! flags: -acc -O2
! A product is fused with the sum that it feeds, but not across parentheses or an assignment.
program main
  implicit none
  integer, parameter :: n = 40
  real(8), parameter :: small = 2d0**(-30)
  real(8) :: x(n), y(n), r(5,n), product
  integer :: i
  x = 1 + small
  y = 1 - small
  !$acc parallel loop private(product) copyin(x, y) copyout(r)
  do i = 1, n
    product = x(i)*y(i)
    r(1,i) = x(i)*y(i) - 1
    r(2,i) = -x(i)*y(i) + 1
    r(3,i) = 1 - x(i)*y(i)
    r(4,i) = (x(i)*y(i)) - 1
    r(5,i) = product - 1
  end do
  if (any(r /= spread([-small**2, small**2, small**2, 0d0, 0d0], 2, n))) error stop 1
  print '(a)', 'PASS'
end program
