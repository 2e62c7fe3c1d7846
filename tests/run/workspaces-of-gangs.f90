! flags: -acc -mp=gpu
! Gangs divide the loops whose iterations work in the gang's own array, however many loops use it.
program workspaces_of_gangs
  implicit none
  integer, parameter :: n = 77, m = 1301
  integer :: a(n, m), b(n, m), c(n, m), work(n), common(1), i, j, k, last, total

  a = reshape([(mod(7*i, 1001), i = 1, n*m)], [n, m])
  last = n + command_argument_count()

  total = 0
  !$acc parallel private(work)
  !$acc loop gang reduction(+:total)
  do j = 1, m
    !$acc loop vector
    do i = 1, n
      work(i) = a(i, j)
    end do
    !$acc loop vector
    do i = 1, n
      b(i, j) = work(n + 1 - i) - work(last)
    end do
    total = total + work(last)
  end do
  !$acc loop gang
  do j = 1, m
    work = 2*a(:, j)
    c(:, j) = work(n:1:-1) - work(last)
  end do
  !$acc end parallel
  call check(1)
  if (total /= sum(a(n, :))) error stop 2

  !$acc parallel private(work)
  !$acc loop
  do j = 1, m
    work = a(:, j)
    b(:, j) = work(n:1:-1) - work(last)
  end do
  !$acc loop collapse(2)
  do k = 0, 1
    do j = 1, m
      work = 2*a(:, j)
      if (mod(j, 2) == k) c(:, j) = work(n:1:-1) - work(last)
    end do
  end do
  !$acc end parallel
  call check(3)

  !$omp target teams private(work) map(tofrom: b, c)
  !$omp distribute
  do j = 1, m
    !$omp parallel do
    do i = 1, n
      work(i) = a(i, j)
    end do
    b(:, j) = work(n:1:-1) - work(last)
  end do
  !$omp distribute
  do j = 1, m
    work = 2*a(:, j)
    c(:, j) = work(n:1:-1) - work(last)
  end do
  !$omp end target teams
  call check(4)

  ! A loop that must run in order leaves the region one gang.
  common = 0
  !$acc parallel private(work) copy(common)
  !$acc loop gang
  do j = 1, m
    work = a(:, j)
    b(:, j) = work(n:1:-1) - work(last)
  end do
  !$acc loop
  do j = 1, m
    work = 2*a(:, j)
    common(1) = work(last)
    c(:, j) = c(:, j) + work(n:1:-1) - common(last - n + 1)
  end do
  !$acc end parallel
  call check(5)

  !$acc parallel private(work)
  !$acc cache(work)
  !$acc loop gang
  do j = 1, m
    work = a(:, j)
    b(:, j) = work(n:1:-1) - work(last)
    c(:, j) = 2*b(:, j)
  end do
  !$acc end parallel
  call check(6)
  print '(a)', 'PASS'
contains
  subroutine check(code)
    integer, intent(in) :: code
    if (any(b /= a(n:1:-1, :) - spread(a(n, :), 1, n)) .or. any(c /= 2*b)) error stop code
    b = 0
    c = 0
  end subroutine
end program
