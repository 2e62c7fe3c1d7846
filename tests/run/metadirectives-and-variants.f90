! flags: -mp=gpu
! A metadirective, or a call of a procedure with variants, means one thing in a region and another on the host.
module choices
  use omp_lib
  implicit none
contains
  integer function in_kernel(i)
    integer, intent(in) :: i
    in_kernel = 100 + i
  end function

  integer function among_threads(i)
    integer, intent(in) :: i
    among_threads = 200 + i
  end function

  integer function place(i)
    integer, intent(in) :: i
    !$omp declare variant(in_kernel) match(construct={target})
    !$omp declare variant(among_threads) match(construct={target, parallel})
    place = i
  end function

  subroutine count_threads(count)
    integer, intent(inout) :: count
    !$omp begin metadirective when(device={kind(host)}: parallel num_threads(3) reduction(+:count)) otherwise(nothing)
    count = count + 1
    !$omp end metadirective
  end subroutine
end module

program main
  use choices
  implicit none
  integer, parameter :: n = 301
  integer :: a(n), i, count, alone

  !$omp metadirective when(user={condition(.false.)}: parallel do) &
  !$omp when(device={kind(host)}: target teams distribute parallel do map(from: a))
  do i = 1, n
    a(i) = place(i)
  end do
  if (any(a /= [(200 + i, i = 1, n)]) .or. place(1) /= 1) error stop 1

  count = 0
  call omp_set_dynamic(.false.)
  call count_threads(count)
  if (count /= 3) error stop 2
  !$omp target map(count) map(from: alone)
  call count_threads(count)
  alone = place(2)
  !$omp end target
  if (count /= 4 .or. alone /= 102) error stop 3

  !$omp target map(from: a)
  !$omp metadirective when(device={kind(gpu)}: teams distribute num_teams(2)) &
  !$omp when(device={arch("nvptx")}: teams distribute num_teams(5)) when(device={arch("amdgcn")}: simd) default(parallel do)
  do i = 1, n
    a(i) = omp_get_num_teams()
  end do
  !$omp end target
  if (any(a /= 5)) error stop 4

  do count = 1, 2
    !$omp metadirective when(user={condition(count == 1)}: parallel do) otherwise(target teams loop)
    do i = 1, n
      a(i) = place(i)
    end do
    if (a(n) /= merge(n, 100 + n, count == 1)) error stop 5
  end do
  print '(a)', 'PASS'
end program
