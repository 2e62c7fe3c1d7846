! flags: -acc
! Real and complex functions and the model intrinsics agree with the host's, as does the C library's cbrt.
module subject
  use iso_c_binding
  implicit none
  integer, parameter :: results = 64
  interface
    pure real(c_double) function cube_root(x) bind(c, name='cbrt')
      import
      real(c_double), value :: x
    end function
  end interface
contains
  subroutine compute(i, r)
    integer, intent(in) :: i
    real(8), intent(inout) :: r(results)
    real(8) :: x
    complex(8) :: z, w(16)
    x = (i - 38)*0.37d0
    z = cmplx(x/5, 0.3d0 - mod(i, 3), 8)
    r(1:8) = [asinh(x), acosh(abs(x) + 1), atanh(x/20), erf(x), erfc_scaled(abs(x)), log_gamma(abs(x) + 1), cosh(x), tan(x)]
    r(9:14) = [bessel_j0(x), bessel_j1(x), bessel_jn(3, x), bessel_y0(abs(x) + 1), bessel_yn(2, abs(x) + 1), cube_root(x)]
    r(15:20) = [fraction(x), scale(x, 3), set_exponent(x, 2), rrspacing(x), (nearest(x + 20, -1d0) - (x + 20))*1d15, aint(x)]
    r(21:26) = [x**5, x**9, (x + 0.01d0)**(-2), (x/9)**20, 1.1d0**(i - 30), norm2([x, 3d0, 1d-3])]
    r(27:30) = [norm2([x, 2d0]*1d200)/1d200, dim(x, 1d0), max(x, 1d0, -x), abs(z)]
    r(31:32) = [sind(15d0*i) + cosd(-30d0*i), atand(x)]
    w(1:8) = [sqrt(z), log(z), sin(z), cos(z), tan(z), sinh(z), tanh(z), z**z]
    w(9:16) = [asin(z), acos(z), atan(z), asinh(z), acosh(z), atanh(z), z**3/conjg(z), z**(mod(i, 7) - 3)]
    w(16)%im = w(16)%re - w(16)%im
    r(33:48) = real(w)
    r(49:64) = aimag(w)
  end subroutine
end module

program main
  use subject
  implicit none
  integer, parameter :: n = 75
  real(8) :: got(results,n), want(results)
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
      if (abs(got(k,i) - want(k)) <= 1d-12*(1 + abs(want(k)))) cycle
      print *, 'result', k, 'of', i, 'is', got(k,i), 'instead of', want(k)
      error stop 1
    end do
  end do
  print '(a)', 'PASS'
end program
