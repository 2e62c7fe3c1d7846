! flags: -acc
! The output of inner loops is their input under another name in one call, and separate in the other.
program main
  implicit none
  integer, parameter :: n = 301, m = 7
  integer, target :: a(n,m), b(n,m)
  integer :: i, k
  do k = 1, m
    a(:,k) = [(i*i + k, i = 1, n)]
  end do
  b = 0
  call difference(a, b)
  call difference(a, a)
  do k = 1, m
    if (any(b(2:,k) /= [(2*i - 1, i = 2, n)]) .or. any(a(2:,k) /= b(2:,k))) error stop 1
  end do
  print '(a)', 'PASS'
contains
  subroutine difference(from, to)
    integer, pointer, intent(in) :: from(:,:), to(:,:)
    integer :: t(n), i, k
    !$acc parallel loop gang private(t)
    do k = 1, m
      !$acc loop vector
      do i = 1, n
        t(i) = from(i,k)
      end do
      !$acc loop vector
      do i = 2, n
        to(i,k) = t(i) - t(i-1)
      end do
    end do
  end subroutine
end program
