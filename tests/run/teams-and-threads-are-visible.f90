! flags: -mp=gpu -acc
! Inquiries see the teams that were asked for, each gang has its own effect, and a gang's array lasts across loops.
program main
  use omp_lib
  implicit none
  integer, parameter :: n = 1009
  integer :: team(n), thread(n), threads(n), seen(0:6), gangs, w(4), r(n), i, total
  seen = 0
  !$omp target teams num_teams(7) map(tofrom: seen)
  seen(omp_get_team_num()) = omp_get_num_teams()
  !$omp end target teams
  if (any(seen /= 7)) error stop 1

  total = 5
  !$omp target teams distribute parallel do num_teams(3) thread_limit(20) reduction(+:total) map(from: team, thread, threads)
  do i = 1, n
    team(i) = omp_get_team_num()
    thread(i) = omp_get_thread_num()
    threads(i) = omp_get_num_threads()
    total = total + i
  end do
  if (minval(team) /= 0 .or. maxval(team) /= 2 .or. total /= 5 + n*(n + 1)/2) error stop 2
  if (any(threads > 20) .or. any(thread >= threads) .or. any(thread < 0)) error stop 3

  gangs = 0
  !$acc parallel num_gangs(11) reduction(+:gangs)
  gangs = gangs + 1
  !$acc end parallel
  if (gangs /= 11) error stop 4

  !$acc parallel private(w) copyout(r)
  w(1) = 3
  !$acc loop gang
  do i = 1, n
    w(1 + mod(i, 3) + 1) = i
    r(i) = w(1)*w(1 + mod(i, 3) + 1)
  end do
  !$acc end parallel
  if (any(r /= [(3*i, i = 1, n)])) error stop 5
  print '(a)', 'PASS'
end program
