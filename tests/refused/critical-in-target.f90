! flags: -mp=gpu
! A critical construct stands in a kernel.
program main
  integer :: a(1), i
  a = 0
  !$omp target teams distribute parallel do map(tofrom: a)
  do i = 1, 100
    !$omp critical ! error here: critical
    a(1) = a(1) + i
    !$omp end critical
  end do
end program
