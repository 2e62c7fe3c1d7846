! flags: -acc -mp=gpu
! A firstprivate array starts as the host has it at the launch, even if the device has another copy.
program main
  implicit none
  integer, parameter :: n = 301
  integer :: a(n,2), w(3), i, pass
  w = 1
  !$acc data copyin(w) copyout(a)
  do pass = 1, 2
    w = 10*pass
    !$acc parallel loop firstprivate(w) async(1)
    do i = 1, n
      a(i,pass) = w(2) + i
    end do
  end do
  w = -1
  !$acc wait
  !$acc end data
  if (any(a(:,1) /= [(10 + i, i = 1, n)]) .or. any(a(:,2) /= a(:,1) + 10)) error stop 1

  !$omp target defaultmap(firstprivate: aggregate) map(from: a)
  w(1) = 5
  a = sum(w)
  !$omp end target
  if (any(a /= 3) .or. any(w /= -1)) error stop 2
  print '(a)', 'PASS'
end program
