! flags: -mp=gpu
! A return or a cycle skips the nests after it, for some iterations or for all, when private arrays are fused away.
module steps
  implicit none
contains
  pure subroutine adjust(n, x, t, level)
    integer, intent(in) :: n, x(n), level
    integer, intent(inout) :: t(n)
    integer :: i
    if (level == 0) return
    do concurrent (i = 1:n)
      t(i) = t(i) + x(i)
    end do
    if (level == 1) then
      if (mod(x(1), 2) == 0) return
      t(1) = t(n) - 5
    end if
    t = 3*t
  end subroutine

  subroutine sweep(n, m, a, b, level, offloads)
    integer, intent(in) :: n, m, a(n,m), level
    integer, intent(inout) :: b(n,m)
    logical, intent(in) :: offloads
    integer :: t(n), i, j
    if (offloads) then
      !$omp target teams loop private(t)
      do j = 1, m
        if (mod(a(2,j), 5) == 0) cycle
        t = a(:,j)**2
        call adjust(n, a(:,j), t, level)
        do concurrent (i = 2:n)
          b(i,j) = t(i) - t(i-1)
        end do
      end do
    else
      do j = 1, m
        if (mod(a(2,j), 5) == 0) cycle
        t = a(:,j)**2
        call adjust(n, a(:,j), t, level)
        b(2:,j) = t(2:) - t(:n-1)
      end do
    end if
  end subroutine
end module

program jumps
  use steps
  implicit none
  integer, parameter :: n = 45, m = 23
  integer :: a(n,m), b(n,m), expected(n,m), i, level
  a = reshape([(mod(7*i, 101), i = 1, n*m)], [n, m])
  do level = 0, 2
    b = -1
    expected = -1
    call sweep(n, m, a, b, level, .true.)
    call sweep(n, m, a, expected, level, .false.)
    if (any(b /= expected)) error stop 1
  end do
  print '(a)', 'PASS'
end program
