! OpenACC's library, which acc_routines.c defines.
module openacc
  implicit none
  include 'openacc_lib.h'
end module openacc
