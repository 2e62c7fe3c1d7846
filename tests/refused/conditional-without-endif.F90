! flags: -acc
! An open preprocessor conditional is reported where it starts.
program main
#ifdef _OPENACC ! error here: endif
  print *, 'offloading'
end program
