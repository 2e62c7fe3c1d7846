! flags: -mp=gpu
! A task has its own copy of what is private to the thread that makes it, and shares the rest.
module trees
  implicit none
contains
  recursive integer function leaves(depth) result(count)
    integer, intent(in) :: depth
    integer :: left, right
    count = 1
    if (depth == 0) return
    !$omp task shared(left)
    left = leaves(depth - 1)
    !$omp end task
    !$omp task shared(right) final(depth < 3)
    right = leaves(depth - 1)
    !$omp end task
    !$omp taskwait
    count = left + right
  end function
end module

program main
  use trees
  implicit none
  integer :: own, common, kept, count, total, i, a(77)
  total = 0
  !$omp target parallel num_threads(9) private(own) map(from: common, kept, count, a) map(total)
  !$omp single
  own = 5
  !$omp task depend(out: common)
  own = own + 1
  common = own
  !$omp end task
  !$omp taskwait
  kept = own
  count = leaves(6)
  !$omp taskgroup task_reduction(+:total)
  !$omp taskloop in_reduction(+:total) grainsize(4)
  do i = 1, size(a)
    total = total + i
  end do
  !$omp end taskgroup
  !$omp end single
  !$omp master taskloop
  do i = 1, size(a)
    a(i) = i*kept
  end do
  !$omp end target parallel
  if (common /= 6 .or. kept /= 5 .or. count /= 64) error stop 1
  if (total /= 77*39 .or. any(a /= [(5*i, i = 1, 77)])) error stop 2
  print '(a)', 'PASS'
end program
