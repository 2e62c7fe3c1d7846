! flags: -acc
! An assignment to a whole component of deferred length would have to allocate it anew.
program main
  implicit none
  type :: option
    character(:), allocatable :: name
  end type
  type(option) :: scheme
  scheme%name = 'upwind'
  !$acc serial
  scheme%name = 'central' ! error here: length
  !$acc end serial
end program
