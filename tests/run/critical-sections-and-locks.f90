! flags: -mp=gpu
! Critical sections and locks exclude the threads of all teams, and ordered atomics publish what came before them.
program main
  use omp_lib
  implicit none
  integer, parameter :: n = 1301
  integer :: i, v, best, place, used, list(n), counts(2), flag, message, got, seen, threads
  integer(omp_lock_kind) :: lock

  best = -1
  used = 0
  !$omp target teams distribute parallel do private(v) map(best, place, used, list)
  do i = 1, n
    v = mod(i*37, n)
    !$omp critical (search)
    if (v > best) then
      best = v
      place = i
    end if
    !$omp end critical (search)
    !$omp critical
    used = used + 1
    v = used
    !$omp end critical
    list(v) = i
  end do
  if (best /= n - 1 .or. mod(place*37, n) /= best) error stop 1
  if (used /= n .or. sum(list) /= n*(n + 1)/2) error stop 2

  counts = 0
  !$omp target private(lock, used) map(counts) map(from: threads)
  used = 0
  call omp_init_lock(lock)
  !$omp parallel num_threads(40)
  call omp_set_lock(lock)
  used = used + 2
  threads = omp_get_num_threads()
  call omp_unset_lock(lock)
  !$omp end parallel
  call omp_destroy_lock(lock)
  counts(1) = used
  !$omp parallel do
  do i = 1, n
    !$omp critical
    if (i > used) used = used + 1
    counts(2) = counts(2) + 1
    !$omp end critical
  end do
  !$omp end target
  if (counts(1) /= 2*threads .or. counts(2) /= n) error stop 3

  flag = 0
  message = 0
  !$omp target parallel num_threads(40) private(seen) map(from: got)
  if (omp_get_thread_num() == omp_get_num_threads() - 1) then
    message = 42
    !$omp atomic write release
    flag = 1
  end if
  if (omp_get_thread_num() == 0) then
    do
      !$omp atomic read
      seen = flag
      if (seen == 1) exit
    end do
    !$omp flush
    got = message
  end if
  !$omp end target parallel
  if (got /= 42) error stop 4
  print '(a)', 'PASS'
end program
