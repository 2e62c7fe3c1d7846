! flags: -acc
! An OpenACC loop that a branch leaves runs in order, once, and a collapsed inner loop that is left ends only itself.
module searches
  implicit none
contains
  subroutine find(row, limit, place)
    !$acc routine vector
    integer, intent(in) :: row(:), limit
    integer, intent(out) :: place
    integer :: i
    !$acc loop vector
    do i = 1, size(row)
      place = i
      if (row(i) > limit) return
    end do
    place = 0
  end subroutine
end module

program loops_left_early
  use searches
  implicit none
  integer, parameter :: n = 700, m = 9
  integer :: i, j, first, a(n, m), visits(n, m), places(m), work(2)

  a = reshape([(mod(i - 1, n) + 1, i = 1, n*m)], [n, m])
  first = huge(first)
  !$acc parallel
  !$acc loop gang vector reduction(min:first)
  do i = 1, n
    if (a(i, 1) > 300) then
      first = i
      exit
    end if
  end do
  !$acc end parallel
  if (first /= 301) error stop 1

  ! The gangs' array would have every gang run the whole region.
  visits = 0
  !$acc parallel private(work)
  work = 1
  !$acc loop gang
  do i = 1, n
    if (a(i, 1) > 40) goto 10
    visits(i, 1) = visits(i, 1) + work(mod(i, 2) + 1)
  end do
10 continue
  !$acc loop gang
  do i = 1, n
    visits(i, 2) = work(mod(i, 2) + 1)
  end do
  !$acc end parallel
  if (sum(visits(:, 1)) /= 40 .or. any(visits(:, 2) /= 1)) error stop 2

  visits = 0
  !$acc parallel loop gang num_gangs(4)
  columns: do j = 1, m
    !$acc loop vector
    do i = 1, n
      if (a(i, j) > 10*j) cycle columns
      visits(i, j) = visits(i, j) + 1
    end do
  end do columns
  call check(3)

  visits = 0
  !$acc parallel loop collapse(2)
  do j = 1, m
    do i = 1, n
      if (a(i, j) > 10*j) exit
      visits(i, j) = visits(i, j) + 1
    end do
  end do
  call check(4)

  visits = 0
  !$acc kernels loop collapse(2)
  do j = 1, m
    do i = 1, n
      if (a(i, j) > 10*j) exit
      visits(i, j) = visits(i, j) + 1
    end do
  end do
  call check(5)

  visits = 0
  !$acc kernels loop independent collapse(2)
  rows: do j = 1, m
    do i = 1, n
      if (j == 3 .and. a(i, j) > 5) exit rows
      visits(i, j) = 1
    end do
  end do rows
  if (sum(visits) /= 2*n + 5) error stop 6

  !$acc parallel loop gang
  do j = 1, m
    call find(a(:, j), 100*j, places(j))
  end do
  if (any(places /= [101, 201, 301, 401, 501, 601, 0, 0, 0])) error stop 7
  print '(a)', 'PASS'
contains
  subroutine check(code)
    integer, intent(in) :: code
    if (any(sum(visits, 1) /= [(10*j, j = 1, m)])) error stop code
  end subroutine
end program
