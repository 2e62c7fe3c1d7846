! flags: -acc
! Each gang has its own copy of an array that the region reduces, also between its loops and in a gang routine.
program main
  implicit none
  integer :: counts(5), i

  counts = 1
  !$acc parallel num_gangs(3) reduction(+:counts)
  counts(1) = counts(1) + 1000
  !$acc loop gang vector
  do i = 1, 500
    counts(mod(i, 5) + 1) = counts(mod(i, 5) + 1) + 1
  end do
  !$acc end parallel
  if (any(counts /= [3101, 101, 101, 101, 101])) error stop 1

  counts = 1
  !$acc parallel reduction(+:counts)
  call count_up(counts)
  !$acc end parallel
  if (any(counts /= 101)) error stop 2
  print '(a)', 'PASS'
contains
  subroutine count_up(bins)
    !$acc routine gang
    integer, intent(inout) :: bins(5)
    integer :: k
    !$acc loop gang
    do k = 1, 500
      bins(mod(k, 5) + 1) = bins(mod(k, 5) + 1) + 1
    end do
  end subroutine
end program
