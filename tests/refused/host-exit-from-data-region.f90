! flags: -acc
! An exit cannot leave a data region.
program refused
  implicit none
  integer :: a(4), i
  do i = 1, 4
    !$acc data copy(a)
    if (a(i) > 0) exit ! error here: branch
    !$acc end data
  end do
end program
