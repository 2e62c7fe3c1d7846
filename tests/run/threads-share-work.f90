! flags: -mp=gpu
! The threads of a parallel construct run plain code, share loops and sections, and pass values across barriers.
module stages
  use omp_lib
  implicit none
contains
  subroutine add_up(n, a, total)
    integer, intent(in) :: n, a(n)
    integer, intent(inout) :: total
    integer :: i
    !$omp single
    total = 7
    !$omp end single
    !$omp do reduction(+:total)
    do i = 1, n
      total = total + a(i)
    end do
  end subroutine
end module

program main
  use stages
  implicit none
  integer, parameter :: n = 613, m = 9
  integer :: a(n), b(n, m), ring(0:255), got(0:255), sums(m), bins(3), work(n)
  integer :: i, j, k, me, threads, total, seen, baton, last, inner, x, y, wanted
  real :: half

  do wanted = 1, 45, 22
    got = -1
    seen = 0
    !$omp target parallel num_threads(wanted) private(me) reduction(+:seen) map(from: threads) map(ring, got)
    me = omp_get_thread_num()
    ring(me) = 10*me
    !$omp master
    threads = omp_get_num_threads()
    !$omp end master
    !$omp barrier
    got(me) = ring(mod(me + 1, threads))
    seen = seen + 1
    !$omp end target parallel
    if (threads > wanted .or. seen /= threads .or. any(got(threads:) /= -1)) error stop 1
    if (any(got(:threads - 1) /= [(10*mod(i, threads), i = 1, threads)])) error stop 2
  end do
  x = 0
  !$omp target map(x)
  if (.not. omp_is_initial_device()) x = 1
  !$omp end target
  if (x == 1 .and. threads /= 45) error stop 3

  ! A shared scalar changes between barriers, and a copy of it must not.
  seen = 0
  !$omp target map(seen)
  baton = 0
  !$omp parallel num_threads(70) private(me) reduction(+:seen)
  do k = 1, 6
    me = baton
    !$omp barrier
    if (omp_get_thread_num() == omp_get_num_threads() - 1) then
      baton = baton + k
    else if (me /= k*(k - 1)/2) then
      seen = seen + 1
    end if
    !$omp barrier
  end do
  !$omp end parallel
  seen = seen + baton
  !$omp end target
  if (seen /= 21) error stop 4

  !$omp target teams distribute thread_limit(50) private(work, total) map(from: b, sums)
  do j = 1, m
    !$omp parallel private(k)
    k = j*j
    !$omp do
    do i = 1, n
      work(i) = i + k
    end do
    call add_up(n, work, total)
    !$omp do
    do i = 1, n
      b(i, j) = work(n + 1 - i) + total
    end do
    !$omp end do nowait
    !$omp end parallel
    sums(j) = total
  end do
  do j = 1, m
    if (sums(j) /= 7 + n*(n + 1)/2 + n*j*j) error stop 5
    if (any(b(:, j) /= [(n + 1 - i + j*j + sums(j), i = 1, n)])) error stop 6
  end do

  bins = 1
  last = 100
  inner = 0
  !$omp target map(from: x, y) map(last, inner, a, b)
  !$omp parallel num_threads(12)
  !$omp do collapse(2) reduction(+:bins) firstprivate(last) lastprivate(last)
  do j = 1, m
    do i = n, 1, -2
      bins(1 + mod(j, 3)) = bins(1 + mod(j, 3)) + 1
      if (i == 1 .and. j == m) last = last + j
    end do
  end do
  !$omp sections lastprivate(y)
  x = 3
  y = 1
  !$omp section
  y = 2
  !$omp end sections
  !$omp workshare
  a = x + y
  !$omp end workshare
  !$omp do ordered
  do i = 2, n
    !$omp ordered
    a(i) = a(i - 1) + 1
    !$omp end ordered
  end do
  !$omp parallel
  !$omp atomic
  inner = inner + omp_get_thread_num() + omp_get_num_threads() - 1
  !$omp barrier
  !$omp end parallel
  !$omp end parallel
  !$omp end target
  if (any(bins /= 1 + 3*307) .or. last /= 100 + m) error stop 7
  if (x /= 3 .or. y /= 2 .or. inner /= 0 .or. any(a /= [(4 + i, i = 1, n)])) error stop 8

  total = 0
  !$omp target map(total)
  call add_up(n, a, total)
  !$omp end target
  if (total /= 7 + sum(a)) error stop 9

  total = 0
  !$omp target teams num_teams(3) reduction(+:total)
  !$omp parallel num_threads(5) reduction(+:total)
  !$omp masked filter(omp_get_num_threads() - 1)
  total = total + 1 + omp_get_team_num()
  !$omp end masked
  !$omp end parallel
  !$omp end target teams
  if (total /= 6) error stop 10

  seen = 0
  x = -1
  !$omp target parallel num_threads(33) private(me, half) shared(x, seen) defaultmap(tofrom: scalar)
  !$omp single
  me = -4
  half = 0.5
  x = omp_get_num_threads()
  !$omp end single copyprivate(me, half)
  !$omp atomic
  seen = seen + nint(me*half)
  !$omp end target parallel
  if (x < 1 .or. seen /= -2*x) error stop 11
  print '(a)', 'PASS'
end program
