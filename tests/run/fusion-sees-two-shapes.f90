! flags: -mp=gpu -stdpar=gpu -gpu=mem:separate
! A private array is written and read through dummies whose shapes agree in one call and differ in the next.
module planes
  implicit none
contains
  pure subroutine produce(ni, nj, k, p)
    integer, intent(in) :: ni, nj, k
    integer, intent(out) :: p(ni,nj)
    integer :: i, j
    do concurrent (j = 1:nj, i = 1:ni)
      p(i,j) = 1000*k + i + ni*(j - 1)
    end do
  end subroutine

  pure subroutine consume(ni, nj, p, r)
    integer, intent(in) :: ni, nj, p(ni,nj)
    integer, intent(out) :: r(ni,nj)
    integer :: i, j
    do concurrent (j = 1:nj, i = 1:ni)
      r(i,j) = p(i,j)
    end do
  end subroutine

  subroutine both(ni, nj, mi, mj, skip, r)
    integer, intent(in) :: ni, nj, mi, mj, skip
    integer, intent(out) :: r(mi*mj,5)
    integer :: p(ni,nj), k
    !$omp target teams loop private(p) map(from: r)
    do k = 1, 5
      call produce(ni, nj, k, p)
      call consume(mi, mj, p(1+skip,1), r(:,k))
    end do
  end subroutine
end module

program main
  use planes
  implicit none
  call check(36, 10, 0)
  call check(45, 8, 0)
  call check(36, 9, 5)
  print '(a)', 'PASS'
contains
  subroutine check(mi, mj, skip)
    integer, intent(in) :: mi, mj, skip
    integer :: r(mi*mj,5), k, n
    call both(36, 10, mi, mj, skip, r)
    do k = 1, 5
      if (any(r(:,k) /= [(1000*k + n + skip, n = 1, mi*mj)])) error stop 1
    end do
  end subroutine
end program
