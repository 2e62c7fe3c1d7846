! flags: -acc
! A polymorphic intent(out) dummy starts with the default values of its dynamic type.
module cells
  implicit none
  type :: cell
    integer :: mass
  contains
    procedure :: start
  end type
  type, extends(cell) :: wet_cell
    integer :: water = 7
  end type
contains
  subroutine start(self, mass)
    class(cell), intent(out) :: self
    integer, intent(in) :: mass
    self%mass = mass
  end subroutine

  logical function alike(a, b)
    class(cell), intent(in) :: a, b
    alike = same_type_as(a, b)
  end function
end module

program main
  use cells
  implicit none
  type(cell) :: dry(70)
  type(wet_cell) :: wet(70)
  logical :: right(70)
  integer :: i

  wet%water = -1
  !$acc parallel loop
  do i = 1, 70
    call dry(i)%start(i)
    call wet(i)%start(2 * i)
    right(i) = alike(wet(i), wet(71 - i)) .and. .not. alike(dry(i), wet(i))
  end do
  if (any(dry%mass /= [(i, i=1, 70)]) .or. any(wet%mass /= 2 * dry%mass)) error stop 1
  if (any(wet%water /= 7)) error stop 2
  if (.not. all(right)) error stop 3
  print '(a)', 'PASS'
end program
