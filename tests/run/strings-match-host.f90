! flags: -acc
! Strings are assigned, padded, compared, searched, passed and returned on the device as on the host.
module subject
  implicit none
  integer, parameter :: results = 20
  character(len=5), parameter :: words(3) = ['alpha', 'be   ', ' gam ']
contains
  pure integer function digest(text)
    character(len=*), intent(in) :: text
    integer :: k
    digest = len(text)
    do k = 1, len(text)
      digest = mod(digest*31 + iachar(text(k:k)), 1000003)
    end do
  end function

  pure function doubled(text)
    character(len=*), intent(in) :: text
    character(len=2*len(text)) :: doubled
    doubled = text // text
  end function

  subroutine compute(i, r)
    integer, intent(in) :: i
    integer, intent(inout) :: r(results)
    character(len=12) :: line
    character(len=mod(i, 7)) :: short
    character(len=3) :: cells(4)
    line = words(mod(i, 3) + 1) // achar(65 + mod(i, 26)) // 'a'
    short = line
    r(1:4) = [digest(line), digest(short), digest(trim(line)), digest(doubled(short))]
    r(5:8) = [digest(adjustl(line)), digest(adjustr(line)), digest(repeat(short, mod(i, 3))), len_trim(short)]
    r(9:13) = [index(line, 'a'), index(line, 'a', back=.true.), index(line, short), scan(line, 'mpe'), verify(line, ' abl')]
    line(3:) = line(:9)
    r(14) = digest(line)
    r(15) = count([line < 'b', short == 'be', short /= line, line(1:1) >= 'b', lgt(short, 'al')])
    cells = 'x'
    cells(2:4) = words
    cells(:)(2:2) = achar(48 + mod(i, 10))
    cells = cshift(cells, i)
    r(16:17) = [digest(cells(1) // cells(4)), findloc(cells(:)(1:1), 'b', 1)]
    select case (short)
    case ('a':'alp')
      r(18) = 1
    case ('be', ' g')
      r(18) = 2
    case default
      r(18) = 3
    end select
    r(19) = digest(merge('yes', 'no ', i > 9))
    r(20) = sum(len_trim(cells))
  end subroutine
end module

program main
  use subject
  implicit none
  integer, parameter :: n = 75
  integer :: got(results,n), want(results)
  integer :: i, k
  got = 0
  !$acc parallel loop copy(got)
  do i = 1, n
    call compute(i, got(:,i))
  end do
  do i = 1, n
    want = 0
    call compute(i, want)
    do k = 1, results
      if (got(k,i) == want(k)) cycle
      print *, 'result', k, 'of', i, 'is', got(k,i), 'instead of', want(k)
      error stop 1
    end do
  end do
  print '(a)', 'PASS'
end program
