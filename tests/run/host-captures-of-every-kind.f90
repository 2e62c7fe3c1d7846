! flags: -O3 -acc -Mbounds
! Each kind of variable reaches a kernel with its own bounds and strides, and none is copied on the way.
module capture_types
  implicit none
  private
  public :: bound, wider, pair, hidden_array
  type :: bound
    real(8) :: x = 0
    integer :: y = 0
  contains
    procedure, nopass :: nothing
  end type
  type, extends(bound) :: wider
    real(8) :: z(2) = 0
  end type
  type :: pair
    real(8) :: x
    integer :: y
  end type
  type :: hidden
    integer :: n
  end type
  type(hidden), allocatable :: hidden_array(:)
contains
  subroutine nothing()
  end subroutine
end module

module capture_checks
  use capture_types
  implicit none
contains
  subroutine strided(a, shift)
    integer, intent(in) :: shift
    integer :: a(shift:, -1:), i, j
    !$acc parallel loop collapse(2)
    do j = lbound(a, 2), ubound(a, 2)
      do i = lbound(a, 1), ubound(a, 1)
        a(i, j) = 100 * i + j
      end do
    end do
  end subroutine

  subroutine assumed_size(a, n)
    integer, value :: n
    integer :: a(2:3, 0:*), j
    !$acc parallel loop copy(a(:, 1:n))
    do j = 1, n
      a(3, j) = j
    end do
  end subroutine

  subroutine optionals(total, shaped, held, scalar)
    integer, intent(out) :: total
    integer, optional, intent(in) :: shaped(2:), scalar
    integer, optional, allocatable, intent(in) :: held(:)
    total = 0
    !$acc serial copy(total) copyin(shaped, held, scalar)
    if (present(shaped)) total = total + shaped(2)
    if (present(scalar)) total = total + scalar
    !$acc end serial
  end subroutine

  subroutine with_bindings(plain, polymorphic)
    type(bound) :: plain(0:)
    class(bound) :: polymorphic(:)
    integer :: i
    !$acc parallel loop
    do i = 0, 2
      plain(i)%y = i + 1
      polymorphic(i + 1)%y = i + 11
    end do
  end subroutine

  pure subroutine in_pure(a)
    integer, intent(inout) :: a(:)
    integer :: i
    !$acc parallel loop copy(a)
    do i = 1, size(a)
      a(i) = a(i) + i
    end do
  end subroutine
end module

program captures
  use capture_checks
  implicit none
  integer :: grid(6, 4), flat(10), total, i
  integer :: lbound, present, allocated, int(3)
  integer, pointer :: members(:)
  type(pair), target :: pairs(5)
  type(bound) :: plain(6)
  type(wider) :: extended(6)
  character(3) :: words(2)

  grid = -1
  call strided(grid(1:5:2, 4:1:-1), 7)
  if (grid(1, 4) /= 699 .or. grid(5, 1) /= 902 .or. any(grid(2::2, :) /= -1)) error stop 1

  flat = 0
  call assumed_size(flat, 4)
  if (any(flat /= [0, 0, 0, 1, 0, 2, 0, 3, 0, 4])) error stop 2

  call optionals(total)
  if (total /= 0) error stop 3
  call optionals(total, [5, 6], scalar=2)
  if (total /= 7) error stop 4

  call with_bindings(plain(1:5:2), extended(2:6:2))
  if (any(plain%y /= [1, 0, 2, 0, 3, 0]) .or. any(extended%y /= [0, 11, 0, 12, 0, 13])) error stop 5

  pairs = pair(0.5d0, 0)
  members(3:) => pairs%y
  !$acc parallel loop
  do i = 3, 7
    members(i) = i
  end do
  associate (xs => pairs%x)
    !$acc parallel loop
    do i = 1, 5
      xs(i) = xs(i) + i
    end do
  end associate
  if (any(pairs%y /= [3, 4, 5, 6, 7]) .or. pairs(5)%x /= 5.5d0) error stop 6

  allocate (hidden_array(-1:1))
  lbound = 1; present = 2; allocated = 3; int = 0
  !$acc parallel loop copyout(words)
  do i = -1, 1
    hidden_array(i)%n = i
    int(i + 2) = lbound + present + allocated
    if (i >= 0) words(i + 1) = 'abc'
  end do
  if (any(hidden_array%n /= [-1, 0, 1]) .or. any(int /= 6) .or. words(2) /= 'abc') error stop 7

  call in_pure(int)
  if (any(int /= [7, 8, 9])) error stop 8
  print '(a)', 'PASS'
end program
