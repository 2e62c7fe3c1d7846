! flags: -mp=gpu
! Host threads launch regions under default(none), and depend orders a region with host tasks.
program beside
  use omp_lib
  implicit none
  integer :: a(50, 4), i, j, t, x

  !$omp parallel do default(none) shared(a) num_threads(4)
  do j = 1, 4
    !$omp target teams loop private(t) map(from: a(:, j))
    do i = 1, 50
      t = i * j
      a(i, j) = t
    end do
  end do
  if (sum(a) /= 12750) error stop 1

  x = 0
  !$omp parallel num_threads(2)
  !$omp single
  !$omp task depend(out: x) shared(x)
  call dawdle()
  x = 1
  !$omp end task
  !$omp target map(tofrom: x) depend(inout: x) nowait
  x = x * 10
  !$omp end target
  !$omp task depend(inout: x) shared(x)
  x = x + 2
  !$omp end task
  !$omp end single
  !$omp end parallel
  if (x /= 12) error stop 2

  call clear(a)
  if (any(a /= 0)) error stop 4
  call fill(a(:, 1))
  if (any(a(:, 1) /= 7) .or. omp_get_initial_device() /= omp_get_num_devices()) error stop 3
  print '(a)', 'PASS'
contains
  subroutine dawdle()
    real(8) :: start
    start = omp_get_wtime()
    do while (omp_get_wtime() < start + 0.02d0)
    end do
  end subroutine

  subroutine clear(table)
    integer, intent(out) :: table(:, :)
    integer :: k, l
    !$omp loop
    do l = 1, size(table, 2)
      !$omp loop
      do k = 1, size(table, 1)
        table(k, l) = 0
      end do
    end do
  end subroutine

  pure subroutine fill(column)
    integer, intent(out) :: column(:)
    integer :: k
    !$omp loop
    do k = 1, size(column)
      column(k) = 7
    end do
  end subroutine
end program
