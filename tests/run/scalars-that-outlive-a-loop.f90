! flags: -acc -stdpar=gpu -gpu=mem:separate
! A scalar set by one iteration is seen after the loop, and reductions with no clause are found in every spelling.
program main
  implicit none
  integer, parameter :: n = 2003, m = 9
  integer :: a(n,m), where_found(m), at, i, j, total, most, last
  logical :: any_odd
  do j = 1, m
    a(:,j) = [(2*i, i = 1, n)]
    a(100*j,j) = -1
  end do
  at = 0
  do concurrent (i = 1:n)
    if (a(i,3) < 0) at = i
  end do
  if (at /= 300) error stop 1

  !$acc parallel loop gang private(at) copyout(where_found)
  do j = 1, m
    at = -5
    !$acc loop vector
    do i = 1, n
      if (a(i,j) < 0 .and. j /= 4) at = i
    end do
    where_found(j) = at
  end do
  if (any(where_found /= [(merge(-5, 100*j, j == 4), j = 1, m)])) error stop 2

  total = 1; most = 0; any_odd = .false.
  !$acc parallel loop
  do i = 1, n
    total = total - 1 + a(i,1)
    if (a(i,1) > most) most = a(i,1)
    any_odd = any_odd .or. mod(a(i,1), 2) /= 0
  end do
  if (total /= 1 - n + n*(n + 1) - 201 .or. most /= 2*n .or. .not. any_odd) error stop 3

  !$acc kernels
  do i = 1, n
    last = a(i,2) + 1
    a(i,2) = last
  end do
  !$acc end kernels
  if (last /= 2*n + 1) error stop 4
  print '(a)', 'PASS'
end program
