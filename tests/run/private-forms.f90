! flags: -mp=gpu
! Private pointers, allocatables and optionals, linear variables, section reductions and parallel regions of loops work.
module forms
  implicit none
contains
  subroutine add_up(n, total, spare)
    integer, intent(in) :: n
    integer, intent(inout) :: total
    integer, intent(in), optional :: spare(:)
    integer :: i
    !$omp target teams distribute parallel do reduction(+:total) firstprivate(spare)
    do i = 1, n
      total = total + i
      if (present(spare)) total = total + spare(2)
    end do
  end subroutine
end module

program main
  use forms
  implicit none
  integer, parameter :: n = 333
  integer, target :: a(3,n)
  integer, pointer :: column(:)
  integer, allocatable :: work(:), grown(:)
  integer :: r(n), bins(0:9), i, j, k, t, total
  a = 1
  allocate(work(0:2))
  !$omp target teams distribute parallel do private(column, work, grown) map(tofrom: a) map(from: r)
  do i = 1, n
    column => a(:,i)
    work = column*i
    allocate(grown(mod(i, 4)))
    grown = 1
    column(2) = work(0)
    r(i) = sum(grown) + lbound(work, 1)
    deallocate(grown)
  end do
  if (any(a(2,:) /= [(i, i = 1, n)]) .or. any(r /= [(mod(i, 4), i = 1, n)])) error stop 1

  column => a(1,:)
  !$omp target teams distribute parallel do firstprivate(column) map(tofrom: a)
  do i = 1, n
    column(i) = -i
  end do
  if (any(a(1,:) /= -a(2,:))) error stop 7

  bins = 1
  !$omp target teams distribute parallel do reduction(+:bins(2:5))
  do i = 1, n
    bins(2 + mod(i, 4)) = bins(2 + mod(i, 4)) + 1
  end do
  if (any(bins /= [1, 1, 84, 85, 84, 84, 1, 1, 1, 1])) error stop 2

  k = 5
  !$omp target parallel do linear(k:2) map(from: r)
  do i = 1, n
    r(i) = k
    k = k + 2
  end do
  if (any(r /= [(3 + 2*i, i = 1, n)])) error stop 3

  total = 0
  !$omp target map(tofrom: total, r)
  !$omp parallel private(t) reduction(+:total)
  !$omp do
  do i = 1, n
    t = 2*i
    r(i) = t
  end do
  !$omp do
  do i = 1, n
    total = total + r(n + 1 - i)
  end do
  !$omp end parallel
  !$omp end target
  if (total /= n*(n + 1)) error stop 4

  total = 0
  !$omp target map(tofrom: total)
  !$omp teams reduction(+:total)
  !$omp distribute collapse(2)
  do j = 1, 3
    do i = 1, n
      total = total + j
    end do
  end do
  !$omp end teams
  !$omp end target
  if (total /= 6*n) error stop 5

  total = 0
  call add_up(n, total)
  call add_up(n, total, [5, 1])
  if (total /= n*(n + 1) + n) error stop 6
  print '(a)', 'PASS'
end program
