! flags: -O3 -acc
! Data clauses follow paths that may be null, and a false condition evaluates no clause and spares private variables.
! needs separate memory
program paths
  use openacc
  implicit none
  type :: leaf
    integer :: n, fixed(0:3)
    integer, allocatable :: values(:)
  end type
  type :: root
    type(leaf) :: leaves(2)
    type(leaf), pointer :: next => null()
  end type
  type(root) :: r
  integer :: i, t, calls, a(4)

  allocate (r%leaves(2)%values(2:5), source=1)
  r%leaves(1)%fixed = 0; r%leaves(2)%fixed = 0; r%leaves%n = 0
  !$acc enter data copyin(r%leaves(2)%values(3:4), r%leaves(1)%values, r%next%values, r)
  !$acc update device(r%next%values(1:r%next%n)) if(associated(r%next))
  !$acc parallel loop present(r)
  do i = 3, 4
    r%leaves(2)%values(i) = i
    r%leaves(i - 2)%fixed = i
    r%leaves(i - 2)%n = i
  end do
  !$acc update self(r%leaves(2)%fixed(1:3:2), r%leaves(:)%n)
  if (any(r%leaves(2)%fixed /= [0, 4, 0, 4]) .or. any(r%leaves%n /= [3, 4])) error stop 1
  !$acc exit data delete(r, r%next%values) copyout(r%leaves(2)%values(3:4))
  if (any(r%leaves(2)%values /= [1, 3, 4, 1]) .or. acc_is_present(r)) error stop 2

  calls = 0; t = -1; a = 0
  !$acc data copyin(a)
  !$acc parallel loop private(t) if(counted())
  do i = 1, 4
    t = i
    a(i) = t
  end do
  !$acc end data
  if (calls /= 1 .or. t /= -1 .or. any(a /= [1, 2, 3, 4])) error stop 3
  print '(a)', 'PASS'
contains
  logical function counted()
    calls = calls + 1
    counted = .false.
  end function
end program
