! flags: -acc
! A procedure that cannot run on a device is an error once a kernel calls it.
module precise
contains
  real function third(k)
    third = real(k/3.0_16) ! error here: real(16)
  end function
end module
program main
  use precise
  real :: a(100)
  !$acc parallel loop copyout(a)
  do i = 1, 100
    a(i) = third(i)
  end do
end program
