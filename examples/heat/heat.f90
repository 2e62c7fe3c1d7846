! A stack of plates cools. The kernel calls two subroutines of another file, with a derived type and private planes.
program heat
  use, intrinsic :: iso_fortran_env, only: int64
  use conduction
  implicit none
  integer, parameter :: n = 256, plates = 32, steps = 200
  real(dp), parameter :: pi = acos(-1.0_dp), conductivity = 0.8_dp
  type(material) :: metal
  real(dp), allocatable :: start(:,:,:), t(:,:,:), next(:,:,:)
  real(dp) :: decay, error
  integer(int64) :: before, after, rate
  integer :: i, j, k, step

  metal%time_step = 0.25_dp
  allocate(metal%conductivity(n,n), source=conductivity)
  allocate(start(n,n,plates))
  do k = 1, plates
    do j = 1, n
      start(:,j,k) = [(k * sin(pi * (i - 1) / (n - 1)) * sin(pi * (j - 1) / (n - 1)), i = 1, n)]
    end do
  end do
  t = start
  next = start

  !$omp target data map(to: metal, metal%conductivity, next) map(tofrom: t)
  do step = 1, steps, 2
    if (step == 3) call system_clock(before, rate) ! the first launch loads the kernel
    call advance(metal, t, next)
    call advance(metal, next, t)
  end do
  call system_clock(after)
  !$omp end target data

  ! A product of sines keeps its shape, and shrinks by the same factor at each step.
  decay = 1 - 8 * metal%time_step * conductivity * sin(pi / (2 * (n - 1)))**2
  error = maxval(abs(t - decay**steps * start))
  print '(a,es8.1)', 'largest difference from the exact solution:', error
  if (.not. error < 1e-10_dp) error stop 'the result is wrong'
  print '(a,i0,a,f0.3,a)', 'the result is right; ', n * n * plates, ' cells took ', &
    1e3_dp * (after - before) / rate / (steps - 2), ' ms a step'
contains

  subroutine advance(metal, t, next)
    type(material), intent(in) :: metal
    real(dp), intent(in) :: t(:,:,:)
    real(dp), intent(inout) :: next(:,:,:)
    real(dp), dimension(size(t, 1), size(t, 2)) :: east, north
    integer :: k
    !$omp target teams loop private(east, north)
    do k = 1, size(t, 3)
      call find_fluxes(metal, t(:,:,k), east, north)
      call apply_fluxes(metal, t(:,:,k), east, north, next(:,:,k))
    end do
  end subroutine
end program
