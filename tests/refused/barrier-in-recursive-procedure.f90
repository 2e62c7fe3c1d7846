! flags: -mp=gpu
! A procedure that is not inlined waits for its caller's threads.
program main
  !$omp target parallel
  call descend(3)
  !$omp end target parallel
contains
  recursive subroutine descend(depth)
    integer, intent(in) :: depth
    !$omp barrier ! error here: barrier
    if (depth > 0) call descend(depth - 1)
  end subroutine
end program
