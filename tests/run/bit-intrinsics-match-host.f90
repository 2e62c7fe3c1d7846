! flags: -acc
! The bit intrinsics, integer powers and transfer give on the device what they give on the host.
module subject
  implicit none
  integer, parameter :: results = 40
contains
  subroutine compute(i, r)
    integer, intent(in) :: i
    integer(8), intent(inout) :: r(results)
    integer :: a, b, s, t, pair(2)
    integer(1) :: tiny
    integer(8) :: wide
    a = i*7654321 - 200000000
    b = 40 - i
    s = mod(i, 33)
    tiny = int(i - 60, 1)
    wide = a*123456789_8
    r(1:8) = [iand(a, b), ior(a, b), ieor(a, b), not(a), ishft(a, s), ishft(a, -s), shifta(a, mod(s, 32)), shiftr(a, s)]
    r(9:12) = [ishftc(a, s - 16), ishftc(a, mod(i, 5) - 2, 7), ibits(a, mod(i, 9), 13), merge_bits(a, b, i)]
    r(13:18) = [ibset(a, mod(i, 32)), ibclr(a, mod(i, 32)), dshiftl(a, b, s), dshiftr(a, b, s), maskl(s), maskr(s)]
    r(19:24) = [leadz(b), trailz(b), popcnt(wide), poppar(a), leadz(tiny), trailz(wide)]
    r(25:29) = merge(1, 0, [btest(a, mod(i, 32)), bge(a, b), bgt(b, 3), ble(tiny, 9_1), blt(wide, 5_8)])
    t = a
    call mvbits(b, 2, 9, t, mod(i, 20))
    r(30) = t
    r(31) = ishft(tiny, -2) + shiftl(wide, s)/8
    r(32:35) = [b**3, 3**mod(i, 12), (-1)**b, modulo(a, b + 100) + modulo(a, -7) + sign(i, b) + dim(b, 5) + abs(b)]
    r(36) = transfer(real(i), 0)
    pair = transfer(wide, pair)
    r(37:38) = pair
    r(39) = transfer(pair(2:1:-1), wide)
    r(40) = size(transfer([a, b, s], [wide]))
  end subroutine
end module

program main
  use subject
  implicit none
  integer, parameter :: n = 75
  integer(8) :: got(results,n), want(results)
  integer :: i, k
  got = 0
  !$acc parallel loop copy(got)
  do i = 1, n
    call compute(i, got(:,i))
  end do
  do i = 1, n
    want = 0
    call compute(i, want)
    do k = 1, results
      if (got(k,i) == want(k)) cycle
      print *, 'result', k, 'of', i, 'is', got(k,i), 'instead of', want(k)
      error stop 1
    end do
  end do
  print '(a)', 'PASS'
end program
