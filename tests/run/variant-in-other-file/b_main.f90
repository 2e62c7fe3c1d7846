program main
  use library, only: scaled
  implicit none
  integer :: a(3), total
  a = [1, 2, 3]
  !$omp target map(from: total)
  total = scaled(a(2:))
  !$omp end target
  if (total /= 10 .or. scaled(a) /= 6) error stop 1
  print '(a)', 'PASS'
end program
