! flags: -acc
! A declare directive lasts until its procedure returns, by whatever way, and a return ends a data region.
! needs separate memory
module declared
  use openacc
  implicit none
  integer, private :: table(3) = [1, 2, 3]
  !$acc declare copyin(table)
contains
  subroutine spoil_table()
    table = 0
  end subroutine

  subroutine add_table(a, way)
    integer :: a(3), way, i
    integer, allocatable :: work(:)
    !$acc declare copy(a) create(work)
    allocate (work(3))
    if (.not. acc_is_present(work)) error stop 1
    !$acc parallel loop present(a, work, table)
    do i = 1, 3
      work(i) = table(i)
      a(i) = a(i) + work(i)
    end do
    if (way == 1) return
    if (way == 2) go to 99
    !$acc data copyin(way)
    if (way == 3) then
      return
    end if
    !$acc end data
99 end subroutine
end module

program declare_and_return
  use declared
  implicit none
  integer :: a(3), way
  call spoil_table()
  a = 0
  do way = 1, 4
    call add_table(a, way)
    if (any(a /= way * [1, 2, 3])) error stop 2
    if (acc_is_present(a) .or. acc_is_present(way)) error stop 3
  end do
  print '(a)', 'PASS'
end program
