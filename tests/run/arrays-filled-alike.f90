! flags: -acc
! A shared array that all iterations fill alike holds no loop back, and any other shared workspace gives the serial result.
module stencils
  implicit none
  real, allocatable :: stencil(:)
contains
  subroutine smooth(n, m, a, b)
    integer, intent(in) :: n, m
    real, intent(in) :: a(-2:n + 3, m)
    real, intent(out) :: b(n, m)
    real :: weights(-3:3)
    integer :: i, j, l
    !$acc parallel loop gang create(weights)
    do j = 1, m
      weights = 2*stencil
      !$acc loop vector
      do i = 1, n
        b(i, j) = 0
        do l = -3, 3
          b(i, j) = b(i, j) + weights(l)*a(i + l, j)
        end do
      end do
    end do
  end subroutine
end module

program arrays_filled_alike
  use stencils
  implicit none
  integer, parameter :: n = 333, m = 70
  real :: a(-2:n + 3, m), b(n, m), pair(2), twice(2), late(2), own(2), moving(2), step(1)
  integer :: i, j, k, l

  allocate (stencil(-3:3), source=[1., 2., 3., 4., 3., 2., 1.])
  a = spread([(real(i), i = -2, n + 3)], 2, m)
  call smooth(n, m, a, b)
  if (any(b /= 32*a(1:n, :))) error stop 1

  k = 2 + command_argument_count()
  !$acc parallel loop collapse(2)
  do j = 1, m
    do i = 1, n
      pair(1) = k
      pair(2) = 3
      b(i, j) = 0
      do l = 1, k
        b(i, j) = b(i, j) + pair(l)*i
      end do
    end do
  end do
  if (any(b /= 5*a(1:n, :)) .or. any(pair /= [2, 3])) error stop 2

  !$acc parallel loop
  do i = 1, n
    twice(k) = 1
    twice(2) = 7
    b(i, 1) = twice(k)*i
  end do
  if (any(b(:, 1) /= 7*a(1:n, 1))) error stop 3

  late = 0
  !$acc parallel loop
  do i = 1, n
    b(i, 1) = late(k)
    late(2) = 1
  end do
  if (sum(b(:, 1)) /= n - 1 .or. b(1, 1) /= 0) error stop 4

  !$acc parallel loop
  do i = 1, n
    own(2) = i
    b(i, 1) = own(k)
  end do
  if (any(b(:, 1) /= a(1:n, 1))) error stop 5

  step = 0
  !$acc parallel loop
  do i = 1, n
    moving(2) = step(1)
    b(i, 1) = moving(k)
    step(min(i, 1)) = i
  end do
  if (any(b(:, 1) /= a(0:n - 1, 1))) error stop 6
  print '(a)', 'PASS'
end program
