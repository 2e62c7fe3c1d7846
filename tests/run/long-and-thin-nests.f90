! flags: -stdpar=gpu
! Nests whose outer extents pass a grid's limits, or that are five deep, visit each point once.
program main
  implicit none
  integer, allocatable :: a(:,:), b(:,:,:,:,:)
  integer :: i, j, k, l, m, n, points
  n = 70001
  allocate(a(120,n), b(3,2,5,4,7))
  a = 0
  b = 0
  do concurrent (j = 1:n, i = 1:size(a, 1))
    a(i,j) = a(i,j) + i + 120*(j - 1)
  end do
  if (any(a /= reshape([(i, i = 1, 120*n)], [120, n]))) error stop 1
  points = 0
  do concurrent (k = 1:5, i = 1:3, m = 1:7, j = 1:2, l = 1:4) reduce(+:points)
    b(i,j,k,l,m) = b(i,j,k,l,m) + i + 3*(j - 1 + 2*(k - 1 + 5*(l - 1 + 4*(m - 1))))
    points = points + 1
  end do
  if (points /= size(b) .or. any(reshape(b, [size(b)]) /= [(i, i = 1, size(b))])) error stop 2
  print '(a)', 'PASS'
end program
