! flags: -acc
! A kernel allocates an array that it shares with the host.
program main
  integer, allocatable :: a(:)
  !$acc serial
  allocate(a(5)) ! error here: shares
  !$acc end serial
end program
