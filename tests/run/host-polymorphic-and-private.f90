! flags: -acc -mp=gpu
! Kernels reach polymorphic pointer arrays, private variables of every storage, and a common block's initial values.
! needs separate memory
module private_state
  implicit none
  private
  public :: prepare, total, base, wider
  type :: base
    integer :: n = 0
  end type
  type, extends(base) :: wider
    integer :: more(3) = 0
  end type
  integer, allocatable :: table(:)
  integer, pointer :: scalar
  type(base), allocatable :: object
  !$acc declare create(table)
contains
  subroutine prepare()
    allocate (table(3), scalar, object)
    table = [1, 2, 3]; scalar = 10; object%n = 100
    !$acc update device(table)
  end subroutine

  integer function total(i)
    !$acc routine seq
    integer, intent(in) :: i
    total = table(i) + scalar + object%n
  end function
end module

block data
  integer :: offset
  common /shift/ offset
  !$omp declare target(/shift/)
  data offset/1000/
end block data

program polymorphic
  use private_state
  implicit none
  class(base), pointer :: items(:)
  integer :: offset, i
  common /shift/ offset
  offset = 0
  call prepare()
  allocate (wider :: items(3))
  !$acc parallel loop copy(items) present(offset)
  do i = 1, 3
    items(i)%n = total(i) + offset
  end do
  do i = 1, 3
    if (items(i)%n /= 1110 + i) error stop 1
  end do
  print '(a)', 'PASS'
end program
