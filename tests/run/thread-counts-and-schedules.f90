! flags: -mp=gpu
! A loop keeps to its num_threads, if and static schedules, and the routines of omp_lib describe it.
program main
  use omp_lib
  implicit none
  integer, parameter :: n = 203
  integer :: team(n), thread(n), threads(n), chain(0:n), limit(n), i, j, wanted, device, after(2)
  logical :: inside(n), outside, on_host

  wanted = 6
  !$omp target teams distribute parallel do num_teams(3) num_threads(wanted) thread_limit(30) &
  !$omp dist_schedule(static, 20) schedule(static, 3)
  do i = 1, n
    team(i) = omp_get_team_num()
    thread(i) = omp_get_thread_num()
    threads(i) = omp_get_num_threads()
    limit(i) = omp_get_thread_limit()
    inside(i) = omp_in_parallel()
  end do
  if (any(threads > wanted) .or. any(limit > 30) .or. any(limit < threads)) error stop 1
  if (any(team /= [(mod(i/20, 3), i = 0, n - 1)])) error stop 2
  if (any(thread /= [(mod(mod(i, 20)/3, threads(1)), i = 0, n - 1)])) error stop 3
  if (any(inside .neqv. threads > 1)) error stop 4

  !$omp target parallel do num_threads(7) schedule(static)
  do i = 1, n
    thread(i) = omp_get_thread_num()
  end do
  if (any(thread(2:) < thread(:n - 1)) .or. thread(n) > 6) error stop 5

  j = 0
  threads = 0
  !$omp target parallel do num_threads(7) firstprivate(j)
  do i = 1, n
    j = j + 1
    threads(1 + omp_get_thread_num()) = j
  end do
  if (sum(threads) /= n) error stop 9

  chain = 0
  !$omp target parallel do if(parallel: wanted > 10)
  do i = 1, n
    chain(i) = chain(i - 1) + 1
  end do
  if (chain(n) /= n) error stop 6

  !$omp target map(from: device, outside, on_host, after)
  device = omp_get_device_num()
  on_host = omp_is_initial_device()
  outside = omp_in_parallel()
  !$omp loop collapse(2)
  do j = 1, 1
    do i = 1, n, 2
      chain(i) = j
    end do
  end do
  after = [i, j]
  !$omp end target
  if (device /= merge(omp_get_initial_device(), omp_get_default_device(), on_host) .or. outside) error stop 7
  if (any(after /= [n + 2, 2])) error stop 8
  print '(a)', 'PASS'
end program
