! flags: -mp=gpu
! A region must end in the block in which it starts.
program main
  real :: a(4)
  !$omp target map(from: a) ! error here: end
  a = 1.0
end program
