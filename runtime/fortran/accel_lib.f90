! nvfortran's older name for the module openacc.
module accel_lib
  use openacc
  implicit none
end module accel_lib
