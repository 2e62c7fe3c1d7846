! flags: -mp=gpu
! Atomic updates with any operator, mixed types, a swap and a comparison lose nothing.
program main
  implicit none
  integer, parameter :: n = 2001
  integer :: top(2), bits(1), last(1), before(n), least(1), seen, i
  real(8) :: total(1)
  real :: mixed(1)
  logical :: odd(1)
  top = 0; bits = 0; last = 0; least = n; total = 0; mixed = 0; odd = .false.
  !$omp target teams distribute parallel do private(seen) map(tofrom: top, bits, last, least, total, mixed, odd, before)
  do i = 1, n
    !$omp atomic
    top(mod(i, 2) + 1) = max(top(mod(i, 2) + 1), i, 7)
    !$omp atomic update
    bits(1) = ieor(i, bits(1))
    !$omp atomic
    total(1) = total(1) + 0.5d0*i
    !$omp atomic
    mixed(1) = mixed(1) + 1d0
    !$omp atomic
    odd(1) = odd(1) .neqv. i > 2
    !$omp atomic capture
    before(i) = last(1)
    last(1) = i
    !$omp end atomic
    !$omp atomic compare
    if (i + 4 < least(1)) least(1) = i + 4
    !$omp atomic read
    seen = least(1)
    if (seen > i + 4) error stop 1
  end do
  if (any(top /= [n - 1, n]) .or. bits(1) /= 1 .or. least(1) /= 5) error stop 2
  if (total(1) /= 0.25d0*n*(n + 1) .or. mixed(1) /= n .or. .not. odd(1)) error stop 3
  if (sum(before) + last(1) /= n*(n + 1)/2) error stop 4
  print '(a)', 'PASS'
end program
