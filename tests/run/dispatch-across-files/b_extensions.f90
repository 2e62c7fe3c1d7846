! The components of the extensions lie at the same offset, and one has a binding that no kernel could run.
module more_laws
  use laws
  implicit none
  type, extends(law) :: table
    integer, allocatable :: values(:)
  contains
    procedure :: at => look_up
  end type
  type, extends(table) :: named_table
    character(4) :: name = 'some'
  end type
  type, extends(law) :: grid
    integer(2), allocatable :: cells(:, :)
  contains
    procedure :: at => corner
  end type
  type, extends(law) :: line
    integer :: slopes(30)
  contains
    procedure :: at => multiply
  end type
  type, extends(law) :: asked
  contains
    procedure :: at => ask
  end type
contains
  integer function look_up(self, i)
    class(table), intent(in) :: self
    integer, intent(in) :: i
    look_up = self%values(i)
  end function

  integer function corner(self, i)
    class(grid), intent(in) :: self
    integer, intent(in) :: i
    corner = self%cells(i, 3)
  end function

  integer function multiply(self, i)
    class(line), intent(in) :: self
    integer, intent(in) :: i
    multiply = self%slopes(30) * i
  end function

  integer function ask(self, i)
    class(asked), intent(in) :: self
    integer, intent(in) :: i
    read (i, *) ask
  end function
end module
