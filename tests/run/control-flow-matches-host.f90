! flags: -acc
! Select case, named exits, jumps of every form and the final values of loop variables work in a callee.
module subject
  implicit none
  integer, parameter :: results = 14
contains
  subroutine compute(i, r)
    integer, intent(in) :: i
    integer, intent(inout) :: r(results)
    integer :: j, k, v(0:3)
    integer(1) :: small
    select case (i)
    case default
      r(1) = 9
    case (:3, 70:)
      r(1) = 1
    case (5, 7, 10:20)
      r(1) = 2
    end select
    do j = i, 3, -4
      r(2) = r(2) + j
    end do
    do k = 5, mod(i, 9)
    end do
    r(3) = 100*j + k
    do small = 120, int(120 + mod(i, 6), 1), 2
      r(4) = r(4) + small
    end do
    search: block
      integer, allocatable :: kept(:)
      kept = [(j, j = 1, mod(i, 5))]
      do j = 1, size(kept)
        r(5) = r(5) + kept(j)
        if (j == 3) exit search
      end do
      r(5) = -r(5)
    end block search
    if (mod(i, 2) == 0) goto 10
    r(6) = 1
    if (mod(i, 3) == 0) goto 20
10  r(6) = r(6) + 10
    if (mod(i, 5) == 0) goto 30
20  r(6) = r(6) + 100
30  goto (40, 50) mod(i, 4)
    r(7) = 1
40  r(7) = r(7) + 10
50  r(7) = r(7) + 100
    do 60 j = 1, 4
      do 60 k = 1, 4
        if (mod(j*k + i, 3) == 0) goto 60
        r(8) = r(8) + j*k
60  continue
    k = 0
    do
      k = k + 3
      if (k > i) exit
      if (mod(k, 2) == 0) cycle
      r(9) = r(9) + k
    end do
    v = [1, 2, 3, 4]
    k = mod(i, 4)
    associate (one => v(k), whole => v, tail => v(2:), twice => 2*v(k))
      k = 0
      one = one + i
      tail(1) = -tail(1)
      r(10) = sum(whole) + 100*twice + 1000*lbound(whole, 1) + 10000*lbound(tail, 1)
    end associate
    k = mod(i, 6)
    if (k <= 3 .and. abs(v(min(k, 3))) > 2) r(11) = 1
    check: if (i > 30) then
      r(12) = 1
      if (i > 50) exit check
      r(12) = 2
    else if (i > 10) then
      r(12) = 3
    end if check
    if (i - 40) 70, 80, 90
70  r(13) = r(13) + 1
80  r(13) = r(13) + 2
90  r(13) = r(13) + 4
    if (i > 60) return
    r(14) = 1
  end subroutine
end module

program main
  use subject
  implicit none
  integer, parameter :: n = 75
  integer :: got(results,n), want(results)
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
