! flags: -acc
! Kernels read components of deferred length and change their characters, in one structure or in an array of them.
program main
  implicit none
  type :: option
    character(:), allocatable :: name
    integer :: weight
    character(:), allocatable :: note
  end type
  type(option) :: scheme, list(3)
  integer :: found(3), i

  scheme%name = 'upwind'
  list(1)%name = 'central'
  list(2)%name = 'upwind  '
  list(3)%name = ''
  list(3)%note = 'empty'
  !$acc parallel loop
  do i = 1, 3
    found(i) = len(list(i)%name)
    if (list(i)%name == scheme%name) found(i) = -found(i)
    if (allocated(list(i)%note)) list(i)%note(:) = scheme%name(3:)
  end do
  if (any(found /= [7, -8, 0])) error stop 1
  if (list(3)%note /= 'wind' .or. len(list(3)%note) /= 5 .or. allocated(list(1)%note)) error stop 2
  print '(a)', 'PASS'
end program
