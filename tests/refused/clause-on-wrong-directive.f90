! flags: -acc
! A clause that its directive does not take is never dropped.
program main
  real :: a(4)
  !$acc enter data copyout(a) ! error here: copyout
end program
