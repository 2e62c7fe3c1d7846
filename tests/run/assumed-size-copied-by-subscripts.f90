! flags: -stdpar=gpu
! An assumed-size array in no clause is copied as far as the loop's subscripts reach.
subroutine shift(n, ld, x, y)
  implicit none
  integer, intent(in) :: n, ld, x(ld,*)
  integer, intent(inout) :: y(*)
  integer :: i
  do concurrent (i = 2:n)
    y(2*i) = x(3,i) - x(2,i-1)
  end do
end subroutine

program main
  implicit none
  integer, parameter :: n = 1201
  integer :: x(4,n), y(2*n), i
  x = reshape([(i, i = 1, 4*n)], [4, n])
  y = -1
  call shift(n, 4, x, y)
  if (any(y /= [(merge(5, -1, i > 2 .and. mod(i, 2) == 0), i = 1, 2*n)])) error stop 1
  print '(a)', 'PASS'
end program
