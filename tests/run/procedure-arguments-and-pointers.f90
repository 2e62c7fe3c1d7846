! flags: -acc
! Kernels call dummy procedures and procedure pointers, whether the host or the kernel chose the procedure.
module rules
  implicit none
  private :: negate
  abstract interface
    pure integer function rule(i)
      integer, intent(in) :: i
    end function
  end interface
  type :: scheme
    procedure(rule), pointer, nopass :: step => null()
  end type
  procedure(rule), pointer :: chosen => null()
contains
  pure integer function square(i)
    integer, intent(in) :: i
    square = i * i
  end function

  pure integer function cube(i)
    integer, intent(in) :: i
    cube = i**3
  end function

  pure integer function negate(i)
    integer, intent(in) :: i
    negate = -i
  end function

  integer function difference(f, i)
    procedure(rule) :: f
    integer, intent(in) :: i
    difference = ahead() - f(i)
  contains
    integer function ahead()
      ahead = f(i + 1)
    end function
  end function

  integer function by_choice(i)
    integer, intent(in) :: i
    by_choice = chosen(i)
  end function

  subroutine apply(a, f)
    integer, intent(inout) :: a(:)
    procedure(rule), optional :: f
    integer :: i
    !$acc parallel loop
    do i = 1, size(a)
      if (present(f)) a(i) = f(a(i))
    end do
  end subroutine

  subroutine apply_private(a)
    integer, intent(inout) :: a(:)
    call apply(a, negate)
  end subroutine
end module

subroutine bump(i)
  integer :: i
  i = i + 1
end subroutine

subroutine apply_external(a, s)
  integer :: a(4), i
  external :: s
  !$acc parallel loop
  do i = 1, 4
    call s(a(i))
  end do
end subroutine

program main
  use rules
  implicit none
  external :: bump
  procedure(rule), pointer :: p
  type(scheme) :: schemes(4)
  integer :: a(4), b(4), i

  !$acc parallel loop private(p)
  do i = 1, 4
    nullify (p)
    if (i > 2) p => cube
    if (.not. associated(p)) p => square
    a(i) = p(i) + difference(square, i)
  end do
  if (any(a /= [4, 9, 34, 73])) error stop 1

  a = [1, 2, 3, 4]
  call apply(a, square)
  call apply(a)
  call apply_private(a)
  call apply_external(a, bump)
  if (any(a /= [0, -3, -8, -15])) error stop 2

  chosen => cube
  schemes(2)%step => square
  schemes(3)%step => cube
  !$acc parallel loop
  do i = 1, 4
    a(i) = by_choice(i)
    if (associated(schemes(i)%step)) a(i) = a(i) + schemes(i)%step(10)
    b(i) = merge(1, 0, associated(schemes(i)%step, cube))
  end do
  if (any(a /= [1, 108, 1027, 64]) .or. any(b /= [0, 0, 1, 0])) error stop 3
  print '(a)', 'PASS'
end program
