! flags: -acc
! nvfortran's mixed types in intrinsics, constructors and literals mean the same on the host and in a kernel.
module mixtures
  implicit none
  character(*), parameter :: names(3) = ['u', 'theta', 'rho']
contains
  subroutine mix(x, d, i, k, got)
    !$acc routine seq
    real, intent(in) :: x
    real(8), intent(in) :: d
    integer, intent(in) :: i
    integer(8), intent(in) :: k
    real(8), intent(out) :: got(12)
    real(8) :: int(3)
    int = [d, x, i]
    got(1) = max(x, 0) + min(i, max(a1=1, a2=d))
    got(2) = mod(d, 2) + modulo(-i, 2.5) + dim(i, x)
    got(3) = iand(k, i + 4) + ior(i, k) + ieor(k, 1)
    got(4) = sign(1.0, -(0 * d)) + sign(d, -i)
    got(5) = hypot(4.0, 3 * d / d) + atan2(0.0, d)
    got(6) = sum(int)
    got(7) = 10000000000 + i
    got(8) = -2147483648
    got(9) = len(names) + len_trim(names(i - 1))
    got(10) = sum(max([x, -x], 0))
    got(11) = max(i, 16777217_8, 0d0)
    got(12) = kind(2147483647) + 10 * kind(2147483648)
  end subroutine

  integer function own_meaning()
    own_meaning = max(1, 2.5)
  contains
    integer function max(i, x)
      integer, intent(in) :: i
      real, intent(in) :: x
      max = i + nint(2 * x)
    end function
  end function
end module

program mixed_types
  use mixtures
  implicit none
  integer(8), parameter :: k = 2_8**40 + 1
  real(8), parameter :: expected(12) = [3d0, 8d0, 2d0**41 + 4, -4.5d0, 5d0, 5d0, 10000000003d0, -2d0**31, 10d0, 1.5d0, &
                                        16777217d0, 84d0]
  real(8) :: on_host(12), on_device(12)
  call mix(-1.5, 3.5d0, 3, k, on_host)
  !$acc serial copyout(on_device)
  call mix(-1.5, 3.5d0, 3, k, on_device)
  !$acc end serial
  if (any(on_host /= expected)) error stop 1
  if (any(on_device /= expected)) error stop 2
  if (own_meaning() /= 6 .or. names(2) /= 'theta') error stop 3
  print '(a)', 'PASS'
end program
