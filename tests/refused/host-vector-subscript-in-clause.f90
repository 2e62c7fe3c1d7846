! flags: -acc
! A data clause takes sections, not lists of elements.
program refused
  implicit none
  integer :: a(4), i
  !$acc update self(a([1, 3])) ! error here: vector
end program
