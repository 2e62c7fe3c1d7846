! flags: -acc
! Nested where and forall, run-time dim arguments and the rearranging intrinsics work in a callee.
module subject
  implicit none
  integer, parameter :: results = 20
contains
  pure integer function digest(x)
    integer, intent(in) :: x(:)
    integer :: k
    digest = size(x)
    do k = 1, size(x)
      digest = modulo(digest*37 + x(k), 1000003)
    end do
  end function

  pure integer function total(x, mask)
    integer, intent(in) :: x(:)
    logical, intent(in), optional :: mask(:)
    total = sum(x, mask=mask)
  end function

  subroutine compute(i, r)
    integer, intent(in) :: i
    integer, intent(inout) :: r(results)
    integer :: a(3,4), b(3,4), c(4,4), v(6), j, k, d
    a = reshape([(mod(i*j, 11) - 4, j = 1, 12)], shape(a))
    d = mod(i, 2) + 1
    r(1:4) = [digest(sum(a, d)), digest(maxloc(a, d)), digest(count(a > 0, d)), digest(mod(minval(a, d, a > -2), 99))]
    r(5) = digest(pack(cshift(a, [1, -1, 2], 2), .true.))
    r(6) = digest([eoshift(a, d, dim=d)])
    r(7) = digest([spread(a(:,1), d, 2)])
    r(8) = digest([unpack([(j, j = 1, 12)], a > 0, -a)])
    r(9) = digest([reshape(a(:,1), [2, d + 1], pad=[7, 8], order=[3 - d, d])])
    r(10) = digest([matmul(a(:,2), a), matmul(a, a(1,:)), minloc(a, back=.true.), findloc(a, 1)])
    b = 0
    where (a > 0)
      where (a > 3)
        b = 1
      elsewhere
        b = 100/a
      end where
      a = -a
    elsewhere (a < -2)
      b = a(3:1:-1,:)
    elsewhere
      b = 7
    end where
    r(11) = digest([a, b])
    where (a(:,1) < 0) a(3:1:-1,1) = 5
    r(12) = digest(a(:,1))
    c = reshape([(j + i, j = 1, 16)], [4, 4])
    forall (j = 1:4, k = 1:4, c(j,k) > c(k,j) - 4)
      c(j,k) = c(k,j)
      c(j,k) = c(j,k) + j
    end forall
    forall (j = 1:4)
      forall (k = 1:j) c(k,j) = 2*c(k,j)
      where (c(:,j) > 30) c(:,j) = 0
    end forall
    r(13) = digest([c])
    v = [3, 1, 2, 6, 5, 4]
    v(v) = v + i
    v(2:) = v(:5)
    r(14) = digest(v)
    r(15:16) = [total(v), total(v, v > i + 2)]
    r(17) = digest([lbound(a(2:,:)), ubound(a(2:,::2)), shape(a(:d,:)), size(a, d)])
    r(18) = iall(v) + iany(v) + iparity(v) + merge(1, 0, parity(v > 40))
    r(19) = digest(pack(v, v > 40, [(j, j = 1, 7)]))
    r(20) = digest([((j*k, j = 1, k), v(:k), k = 1, mod(i, 4))])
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
