! flags: -mp=gpu
! Mappers and iterators move the parts that they name, in the directions that they allow.
! needs separate memory
program main
  implicit none
  type field
    integer :: used
    integer, allocatable :: values(:), table(:)
  end type
  type model
    type(field) :: inner
  end type
  !$omp declare mapper(field :: f) map(f, f%values(1:f%used)) map(to: f%table)
  !$omp declare mapper(model :: m) map(m, m%inner)
  !$omp declare mapper(only_table: field :: f) map(f%table)
  type(field) :: one, many(2, 0:1)
  type(field), allocatable :: missing
  type(model) :: whole
  integer :: i, j

  one = field(3, [1, 2, 3, 4], [10, 20])
  !$omp target
  one%values(1:3) = one%values(1:3) + one%table(2)
  one%table(1) = -1
  !$omp end target
  if (any(one%values /= [21, 22, 23, 4]) .or. one%table(1) /= 10) error stop 1

  many = one
  whole%inner = one
  !$omp target enter data map(to: many, whole, missing)
  many(2, 1)%values = 0
  many(1, 0)%table = 5
  many(2, 0)%table = 7
  whole%inner%values = 0
  !$omp target update to(mapper(only_table): many(1, 0))
  !$omp target
  many(2, 1)%values(2) = many(2, 1)%values(1) + many(1, 0)%table(1) + many(2, 0)%table(1)
  !$omp end target
  if (many(2, 1)%values(2) /= 0) error stop 2
  !$omp target update from(iterator(p = 1:2, q = 0:1): many(p, q)%values(2:2))
  if (any(many(2, 1)%values /= [0, 36, 0, 0])) error stop 3
  !$omp target exit data map(from: many, whole, missing)
  if (any(many(2, 1)%values /= [21, 36, 23, 0]) .or. many(2, 0)%table(1) /= 7) error stop 4
  if (any(whole%inner%values /= [21, 22, 23, 0])) error stop 5

  j = 2
  !$omp target map(iterator(k = 1:j), to: many(k, 0)%values)
  do i = 1, 2
    many(i, 0)%values(1) = -5
  end do
  !$omp end target
  if (many(1, 0)%values(1) /= 21 .or. many(2, 0)%values(1) /= 21) error stop 6
  print '(a)', 'PASS'
end program
