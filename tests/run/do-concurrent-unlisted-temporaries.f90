! flags: -stdpar=gpu
! Arrays and structures that each iteration defines and then reads are its own, though no locality says so.
module helpers
  implicit none
contains
  pure subroutine fill(i, w)
    integer, intent(in) :: i
    integer, intent(out) :: w(3)
    w = [i, 2*i, 3*i]
  end subroutine
end module

program main
  use helpers
  implicit none
  type point
    integer :: x, y, scale
  end type
  integer, parameter :: n = 203, m = 77
  integer, allocatable :: row(:)
  integer :: r(n), b(m,n), triple(3), found(2), edge(n), i, j
  type(point) :: p

  allocate(row(m))
  ! The inner loops make the threads of different iterations take turns.
  do concurrent (j = 1:n)
    do concurrent (i = 1:size(row))
      row(i) = i + j
    end do
    do concurrent (i = 1:m)
      b(i,j) = row(m + 1 - i)
    end do
  end do
  if (any(b /= reshape([((m + 1 - i + j, i = 1, m), j = 1, n)], [m, n]))) error stop 1

  p%scale = 10
  do concurrent (j = 1:n)
    call fill(j, triple)
    p%x = triple(2)
    p%y = triple(3)
    do concurrent (i = 1:m)
      b(i,j) = p%scale*p%x + p%y + triple(1)
    end do
  end do
  if (any(b /= spread([(24*j, j = 1, n)], 1, m)) .or. p%scale /= 10) error stop 2

  ! What only one iteration defines is kept.
  r = 0
  do concurrent (i = 1:n)
    if (i == 17) then
      found = [i, -i]
      r(i) = found(2)
    end if
  end do
  do concurrent (i = 5:5)
    p = point(i, i, i)
    r(i) = p%x
  end do
  if (any(found /= [17, -17]) .or. p%y /= 5 .or. sum(r) /= -12) error stop 3

  do concurrent (i = 1:n)
    if (i == 1) then
      edge(1) = -1
    else
      edge(i) = i
    end if
    r(i) = edge(i)
  end do
  if (any(edge /= r) .or. r(1) /= -1 .or. r(n) /= n) error stop 4
  print '(a)', 'PASS'
end program
