! Passes gfortran's omp_lib on to ours, which cannot use a module of its own name.
module warpfort_gomp
  use, intrinsic :: omp_lib
  implicit none
end module warpfort_gomp
