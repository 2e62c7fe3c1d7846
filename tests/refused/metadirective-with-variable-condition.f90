! flags: -mp=gpu
! Only the running program could choose among these directives.
subroutine scale(a, on_gpu)
  real :: a(9)
  logical :: on_gpu
  !$omp metadirective when(user={condition(on_gpu)}: target teams loop) otherwise(target simd) ! error here: condition
  do i = 1, 9
    a(i) = 2*a(i)
  end do
end subroutine
end
