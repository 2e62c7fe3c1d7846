! flags: -acc
! A loop directive must be followed by a loop.
program main
  real :: a(4)
  !$acc parallel loop ! error here: loop
  a = 1.0
end program
