! flags: -acc -mp=gpu
! When the program sets the number of gangs, each keeps its own scalar from one divided loop to the next.
program scalars_of_each_gang
  implicit none
  integer, parameter :: gangs = 10, n = 1003
  integer :: i, g, mine, parts(gangs), values(n), scaled(n)

  values = [(i, i = 1, n)]
  !$acc parallel num_gangs(gangs) private(mine)
  mine = 0
  !$acc loop gang
  do i = 1, n
    mine = mine + values(i)
  end do
  !$acc loop gang
  do g = 1, gangs
    parts(g) = mine
  end do
  !$acc end parallel
  if (sum(parts) /= n*(n + 1)/2 .or. any(parts == 0)) error stop 1

  mine = 7
  !$acc parallel num_gangs(gangs) firstprivate(mine)
  !$acc loop gang
  do i = 1, n
    mine = mine + values(i)
  end do
  !$acc loop gang
  do g = 1, gangs
    parts(g) = mine
  end do
  !$acc end parallel
  if (sum(parts) /= n*(n + 1)/2 + 7*gangs .or. mine /= 7) error stop 2

  !$acc parallel num_gangs(gangs)
  !$acc loop gang(static: 1)
  do g = 1, gangs
    mine = values(g)**2
  end do
  !$acc loop gang(static: 1)
  do g = 1, gangs
    parts(g) = mine
  end do
  !$acc end parallel
  if (any(parts /= values(:gangs)**2)) error stop 3

  !$omp target teams num_teams(gangs) private(mine)
  mine = 0
  !$omp distribute
  do i = 1, n
    mine = mine + values(i)
  end do
  !$omp distribute dist_schedule(static, 1)
  do g = 1, gangs
    parts(g) = mine
  end do
  !$omp end target teams
  if (sum(parts) /= n*(n + 1)/2 .or. any(parts == 0)) error stop 4

  ! In no clause, a sum is a reduction of all the gangs.
  mine = 0
  !$acc parallel num_gangs(gangs)
  !$acc loop gang
  do i = 1, n
    mine = mine + values(i)
  end do
  !$acc loop gang
  do i = 1, n
    scaled(i) = mine - values(i)
  end do
  !$acc end parallel
  if (any(scaled /= n*(n + 1)/2 - values)) error stop 5
  print '(a)', 'PASS'
end program
