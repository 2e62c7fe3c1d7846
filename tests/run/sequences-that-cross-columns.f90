! flags: -acc
! A callee may run on from one column into the next, so different columns do not make a loop's iterations independent.
module lines
  implicit none
contains
  subroutine add_previous(x, n)
    integer, intent(in) :: n
    integer, intent(inout) :: x(*)
    integer :: i
    do i = n + 1, 2*n
      x(i) = x(i) + x(i - n)
    end do
  end subroutine
end module

program crossing
  use lines
  implicit none
  integer, parameter :: n = 37, m = 300
  integer :: a(n,m), b(n,m), j
  a = 1
  b = 1
  !$acc kernels
  do j = 1, m - 1
    call add_previous(a(1,j), n)
  end do
  do j = 1, m - 1
    call add_previous(b(:,j:j+1), n)
  end do
  !$acc end kernels
  do j = 1, m
    if (any(a(:,j) /= j)) error stop 1
    if (any(b(:,j) /= j)) error stop 2
  end do
  print '(a)', 'PASS'
end program
