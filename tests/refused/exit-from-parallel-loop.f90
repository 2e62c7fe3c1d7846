! flags: -acc
! An exit leaves a loop that a set number of gangs divide.
program main
  integer :: a(100), i
  a = 1
  !$acc parallel loop copy(a) num_gangs(8)
  do i = 1, 100
    if (a(i) < 0) exit ! error here: branch
    a(i) = i
  end do
end program
