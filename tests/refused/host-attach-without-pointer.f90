! flags: -acc
! Only a pointer or an allocatable can be attached.
program refused
  implicit none
  integer :: a(4), i
  !$acc enter data attach(a) ! error here: pointer
end program
