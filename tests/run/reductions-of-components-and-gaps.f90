! flags: -acc
! Components are private or reduced on their own, a structure is reduced by component, and a section may have gaps.
program main
  implicit none
  type :: tally
    integer :: total, bins(3)
  end type
  type :: state
    type(tally) :: seen
    integer :: scale, work(4)
    integer, allocatable :: grown(:)
  end type
  type(tally) :: t
  type(state) :: s
  integer :: a(300), table(4, 5), expected(4, 5), i

  t = tally(1, 1)
  !$acc parallel loop reduction(+:t)
  do i = 1, 300
    t%total = t%total + i
    t%bins(mod(i, 3) + 1) = t%bins(mod(i, 3) + 1) + 1
  end do
  if (t%total /= 45151 .or. any(t%bins /= 101)) error stop 1

  s%seen = tally(0, 7)
  s%scale = 2
  s%work = -1
  !$acc parallel loop private(s%work, s%grown) reduction(max:s%seen%total)
  do i = 1, 300
    s%work = i * s%scale
    if (.not. allocated(s%grown)) allocate (s%grown(1))
    s%grown = s%work(1:mod(i, 2) + 1)
    a(i) = sum(s%grown)
    s%seen%total = max(s%seen%total, a(i))
  end do
  if (any(a /= [(2 * i * (mod(i, 2) + 1), i=1, 300)]) .or. s%seen%total /= 1196) error stop 2
  if (any(s%work /= -1) .or. any(s%seen%bins /= 7) .or. allocated(s%grown)) error stop 3

  table = 1
  expected = 1
  expected(2:3, 2:4) = 51
  !$acc parallel loop reduction(+:table(2:3, 2:4))
  do i = 1, 300
    table(2 + mod(i, 2), 2 + mod(i, 3)) = table(2 + mod(i, 2), 2 + mod(i, 3)) + 1
  end do
  if (any(table /= expected)) error stop 4
  print '(a)', 'PASS'
end program
