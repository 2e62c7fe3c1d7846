! flags: -stdpar=gpu -acc -gpu=mem:separate
! A work array that no clause makes private gives the sequential answer, also when only a callee defines it.
module stages
  implicit none
contains
  pure subroutine double(n, a, w)
    integer, intent(in) :: n, a(n)
    integer, intent(inout) :: w(n)
    integer :: i
    do i = 1, n
      w(i) = 2*a(i)
    end do
  end subroutine
end module

program main
  use stages
  implicit none
  integer, parameter :: n = 301, m = 23
  integer :: a(n,m), b(n,m), w(n), i, k
  a = reshape([(mod(i*i, 1009), i = 1, n*m)], [n, m])
  b = 0
  do concurrent (k = 1:m)
    call double(n, a(:,k), w)
    do concurrent (i = 2:n)
      b(i,k) = w(i) - w(i-1)
    end do
  end do
  if (any(b(2:,:) /= 2*(a(2:,:) - a(:n-1,:)))) error stop 1

  !$acc parallel loop
  do k = 1, m
    w(1:2) = a(1:2,k)
    b(1,k) = w(1 + mod(k, 2)) + w(1)
  end do
  if (any(b(1,:) /= [(a(1 + mod(k, 2), k) + a(1,k), k = 1, m)])) error stop 2
  print '(a)', 'PASS'
end program
