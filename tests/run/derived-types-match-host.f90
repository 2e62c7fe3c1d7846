! flags: -acc
! Allocatable components are copied deeply and freed, defaults apply, and calls dispatch on the dynamic type.
module subject
  implicit none
  integer, parameter :: results = 14
  type bag
    integer :: label = 7
    integer, allocatable :: items(:)
  end type
  type figure
    integer :: side = 2
  contains
    procedure :: area
  end type
  type, extends(figure) :: box
    integer :: height = 3
  contains
    procedure :: area => box_area
  end type
  type, extends(box) :: crate
  end type
contains
  integer function area(self)
    class(figure), intent(in) :: self
    area = self%side**2
  end function

  integer function box_area(self)
    class(box), intent(in) :: self
    box_area = self%side*self%height
  end function

  integer function describe(shape)
    class(figure), intent(in) :: shape
    describe = shape%area()
    select type (shape)
    class is (box)
      describe = describe + 1000*shape%height
    type is (crate)
      describe = -describe
    class default
      describe = describe + 500
    end select
  end function

  function filled(m) result(b)
    integer, intent(in) :: m
    type(bag) :: b
    allocate(b%items(0:m), source=m)
  end function

  function evens(m)
    integer, intent(in) :: m
    integer, allocatable :: evens(:)
    integer :: k
    evens = [(k, k = 2, m, 2)]
  end function

  subroutine renew(b)
    type(bag), intent(out) :: b
    b%label = b%label + 1
  end subroutine

  subroutine compute(i, r)
    integer, intent(in) :: i
    integer, intent(inout) :: r(results)
    type(bag) :: a, b
    type(box), target :: boxes(3)
    type(crate) :: c
    integer, pointer :: sides(:), grid(:,:)
    integer, target :: flat(6)
    integer :: whole, halves(2)
    integer(2) :: quarters(4)
    equivalence (halves, quarters), (whole, halves(2))
    a = filled(mod(i, 5))
    b = a
    a%items = a%items + 1
    r(1:4) = [sum(a%items), sum(b%items), lbound(b%items, 1), b%label]
    b = bag(i, [1, 2, i])
    b%items = [b%items, evens(mod(i, 9))]
    r(5) = sum(b%items) + b%label
    call renew(b)
    r(6) = b%label + merge(100, 0, allocated(b%items))
    boxes%side = [1, 2, i]
    c%side = i
    r(7:10) = [describe(figure(i)), describe(boxes(3)), describe(c), describe(c%figure)]
    sides => boxes%side
    sides(2) = 50
    r(11) = sum(boxes(2:)%side)
    flat = [1, 2, 3, 4, 5, i]
    grid(0:1,1:3) => flat
    r(12) = sum(grid(1,:))
    nullify(grid)
    r(13) = merge(1, 0, associated(grid))
    whole = 65536*i + 3
    r(14) = quarters(3) + 10*quarters(4)
  end subroutine
end module

program main
  use subject
  implicit none
  integer, parameter :: n = 75
  integer :: got(results,n), want(results)
  integer :: i, k
  got = 0
  !$acc parallel loop copy(got)
  do i = 1, n
    call compute(i, got(:,i))
  end do
  do i = 1, n
    want = 0
    call compute(i, want)
    do k = 1, results
      if (got(k,i) == want(k)) cycle
      print *, 'result', k, 'of', i, 'is', got(k,i), 'instead of', want(k)
      error stop 1
    end do
  end do
  print '(a)', 'PASS'
end program
