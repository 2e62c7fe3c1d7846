! flags: -acc
! The host's do concurrent takes locality, reduce and a type, and implicit none may be repeated.
program dialect
  implicit none
  implicit none
  type :: counter
    integer :: n = 5
  end type
  type(counter) :: fresh
  integer :: a(4, 3), i, j, n, t, total, work(0:1)
  integer, target :: first(2) = [1, 2], second(2) = [10, 20]
  integer, pointer :: p(:)

  i = -1; t = -2; total = 0; work = [7, 8]; fresh%n = 0; n = 4; a = 0
  p => first
  rows: do concurrent (j = 1:3, i = 1:n, i /= j) local(t, fresh) local_init(work, p) reduce(+:total) shared(a)
    if (i == 4) cycle rows
    t = work(0) + p(1) + fresh%n
    work(0) = 0; fresh%n = 0; p => second
    a(i, j) = t
    total = total + t
  end do rows
  if (total /= 6 * 13 .or. a(2, 1) /= 13 .or. a(1, 1) /= 0 .or. a(4, 1) /= 0) error stop 1
  if (i /= -1 .or. t /= -2 .or. work(0) /= 7 .or. fresh%n /= 0 .or. .not. associated(p, first)) error stop 2

  total = 0
  go to 10
  error stop 3
10 do 20 concurrent (integer(8) :: k = 2_8**40 + 2:2_8**40:-1) reduce(+:total)
    total = total + int(k - 2_8**40)
20 continue
  if (total /= 3) error stop 4

  do concurrent (j = 1:3)
    !$acc parallel loop copyout(a(:, j))
    do i = 1, 4
      a(i, j) = i * j
    end do
  end do
  if (sum(a) /= 60) error stop 5
  print '(a)', 'PASS'
end program
