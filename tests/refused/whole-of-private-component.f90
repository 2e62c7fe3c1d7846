! flags: -acc
! A callee that got the whole structure would not see the private copy of its component.
program main
  implicit none
  type :: state
    real :: work(4)
  end type
  type(state) :: s
  real :: a(8)
  integer :: i
  !$acc parallel loop private(s%work)
  do i = 1, 8
    s%work = i
    a(i) = total(s) ! error here: whole
  end do
contains
  real function total(x)
    type(state), intent(in) :: x
    total = sum(x%work)
  end function
end program
