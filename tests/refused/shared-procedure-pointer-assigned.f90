! flags: -acc
! A kernel cannot give a target to a procedure pointer that the host shares.
program main
  implicit none
  external :: step
  procedure(), pointer :: p
  !$acc serial
  p => step ! error here: private
  !$acc end serial
  call p()
end program

subroutine step()
end subroutine
