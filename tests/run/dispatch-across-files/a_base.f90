! flags: -acc
! Bindings and select type see extensions from later files, through components, arrays, pointers and module variables.
module laws
  implicit none
  type, abstract :: law
  contains
    procedure(evaluate), deferred :: at
    procedure :: doubled
  end type
  abstract interface
    integer function evaluate(self, i)
      import :: law
      class(law), intent(in) :: self
      integer, intent(in) :: i
    end function
  end interface
  type :: holder
    class(law), allocatable :: one, many(:)
  end type
  class(law), allocatable :: current
contains
  integer function doubled(self, i)
    class(law), intent(in) :: self
    integer, intent(in) :: i
    doubled = 2 * self%at(i)
  end function

  integer function through_pointer(p, i)
    class(law), pointer, intent(in) :: p
    integer, intent(in) :: i
    through_pointer = p%at(i) + current%at(i)
  end function
end module
