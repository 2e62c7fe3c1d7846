! flags: -acc
! A function whose kernel defines its array result stores it into the device's copy of the dummy that is assigned it.
module results
  implicit none
  type :: state
    real :: fixed(50)
    real, allocatable :: sized(:)
  end type
contains
  function reversed(n, a)
    integer, intent(in) :: n
    real, intent(in) :: a(n)
    real :: reversed(n)
    integer :: i
    !$acc parallel loop copyin(a) copyout(reversed)
    do i = 1, n
      reversed(i) = a(n + 1 - i)
    end do
  end function

  subroutine fill(n, a, whole, table, s, on_host)
    integer, intent(in) :: n
    real :: a(n), whole(n), table(:, :), on_host(n)
    type(state), intent(inout) :: s
    whole = reversed(n, a)
    if (n > 0) table(:, 2) = reversed(n, a)
    s%fixed = reversed(n, a)
    s%sized(:) = reversed(n, a)
    on_host = reversed(n, a)
    on_host = reversed(n, on_host)
  end subroutine
end module

program results_on_the_device
  use results
  implicit none
  integer, parameter :: n = 50
  real :: a(n), whole(n), table(n, 2), on_host(n)
  type(state) :: s
  integer :: i

  a = [(i, i = 1, n)]
  whole = 0
  table = 0
  s = state(whole, whole)
  !$acc data copy(whole, table, s%fixed, s%sized)
  call fill(n, a, whole, table, s, on_host)
  !$acc end data
  if (any(whole /= a(n:1:-1))) error stop 1
  if (any(table(:, 1) /= 0) .or. any(table(:, 2) /= whole)) error stop 2
  if (any(s%fixed /= whole) .or. any(s%sized /= whole)) error stop 3
  if (any(on_host /= a)) error stop 4
  print '(a)', 'PASS'
end program
