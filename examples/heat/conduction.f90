! Heat conduction in one plate. Nothing here mentions a GPU.
module conduction
  implicit none
  integer, parameter :: dp = kind(1.0d0)

  type material
    real(dp) :: time_step
    real(dp), allocatable :: conductivity(:,:)
  end type
contains

  ! The heat that crosses each cell's east and north faces.
  pure subroutine find_fluxes(metal, t, east, north)
    type(material), intent(in) :: metal
    real(dp), intent(in) :: t(:,:)
    real(dp), intent(inout) :: east(:,:), north(:,:)
    integer :: i, j
    do concurrent (j = 1:size(t, 2) - 1, i = 1:size(t, 1) - 1)
      east(i,j) = metal%conductivity(i,j) * (t(i,j) - t(i+1,j))
      north(i,j) = metal%conductivity(i,j) * (t(i,j) - t(i,j+1))
    end do
  end subroutine

  ! The edges keep their temperature.
  pure subroutine apply_fluxes(metal, t, east, north, next)
    type(material), intent(in) :: metal
    real(dp), intent(in) :: t(:,:), east(:,:), north(:,:)
    real(dp), intent(inout) :: next(:,:)
    integer :: i, j
    do concurrent (j = 2:size(t, 2) - 1, i = 2:size(t, 1) - 1)
      next(i,j) = t(i,j) + metal%time_step * ((east(i-1,j) - east(i,j)) + (north(i,j-1) - north(i,j)))
    end do
  end subroutine
end module
