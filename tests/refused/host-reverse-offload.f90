! flags: -mp=gpu
! A requirement that is not met is an error.
program refused
  implicit none
  integer :: a(4), i
  !$omp requires reverse_offload ! error here: reverse_offload
end program
