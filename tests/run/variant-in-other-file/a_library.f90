! flags: -mp=gpu
! A kernel that calls a procedure of another file gets its variant for devices.
module library
  implicit none
contains
  integer function scaled_in_kernel(a)
    integer, intent(in) :: a(:)
    scaled_in_kernel = 2*sum(a)
  end function

  integer function scaled(a)
    integer, intent(in) :: a(:)
    !$omp declare variant(scaled_in_kernel) match(construct={target})
    scaled = sum(a)
  end function
end module
