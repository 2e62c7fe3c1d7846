! flags: -mp=gpu
! A clause names a mapper that is not declared.
program main
  type box
    integer :: n
  end type
  type(box) :: b
  !$omp target enter data map(mapper(deep), to: b) ! error here: mapper
end program
