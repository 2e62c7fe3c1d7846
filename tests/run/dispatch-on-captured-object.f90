! flags: -acc
! A kernel in a bound procedure calls the binding of the dynamic type of the host's object.
module laws
  implicit none
  type, abstract :: law
    integer :: gain = 2
  contains
    procedure(rule), deferred :: at
    procedure :: tabulate
  end type
  type, extends(law) :: linear
  contains
    procedure :: at => linear_at
  end type
  type, extends(law) :: quadratic
    integer :: offset = 5
  contains
    procedure :: at => quadratic_at
  end type
  abstract interface
    integer function rule(self, k)
      import
      class(law), intent(in) :: self
      integer, intent(in) :: k
    end function
  end interface
contains
  integer function linear_at(self, k)
    class(linear), intent(in) :: self
    integer, intent(in) :: k
    linear_at = self%gain*k
  end function

  integer function quadratic_at(self, k)
    class(quadratic), intent(in) :: self
    integer, intent(in) :: k
    quadratic_at = self%gain*k*k + self%offset
  end function

  subroutine tabulate(self, table)
    class(law), intent(in) :: self
    integer, intent(out) :: table(:)
    integer :: i
    !$acc parallel loop copyout(table)
    do i = 1, size(table)
      table(i) = self%at(i)
    end do
  end subroutine
end module

program main
  use laws
  implicit none
  integer, parameter :: n = 301
  class(law), allocatable :: chosen
  integer :: table(n), i
  chosen = linear(3)
  call chosen%tabulate(table)
  if (any(table /= [(3*i, i = 1, n)])) error stop 1
  deallocate(chosen)
  allocate(quadratic :: chosen)
  call chosen%tabulate(table)
  if (any(table /= [(2*i*i + 5, i = 1, n)])) error stop 2
  print '(a)', 'PASS'
end program
