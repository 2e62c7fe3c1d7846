! flags: -mp=gpu
! A map modifier that is not performed is not dropped.
program refused
  implicit none
  integer :: a(4), i
  !$omp target enter data map(iterator(j=1:4), to: a(j)) ! error here: iterator
end program
