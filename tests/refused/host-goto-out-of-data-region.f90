! flags: -acc
! A branch cannot leave a data region.
program refused
  implicit none
  integer :: a(4), i
  !$acc data copy(a)
  if (a(1) > 0) go to 10 ! error here: branch
  !$acc end data
10 continue
end program
