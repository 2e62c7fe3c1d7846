! flags: -mp=gpu -acc
! Every team adds to a reduced array, outside its loops as well as in them.
program main
  implicit none
  integer :: bins(0:3), i
  bins = 1
  !$omp target teams num_teams(3) reduction(+:bins)
  bins(0) = bins(0) + 1
  !$omp distribute parallel do reduction(+:bins)
  do i = 1, 300
    bins(1 + mod(i, 3)) = bins(1 + mod(i, 3)) + 1
  end do
  !$omp end target teams
  if (any(bins /= [4, 101, 101, 101])) error stop 1

  !$acc parallel num_gangs(5) reduction(*:bins(0:1))
  bins(1) = bins(1)*2
  !$acc end parallel
  if (any(bins /= [4, 32*101, 101, 101])) error stop 2
  print '(a)', 'PASS'
end program
