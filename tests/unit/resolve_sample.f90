! Everything that this module declares is compared with what gfortran makes of it.
module sample
  use iso_c_binding
  use iso_fortran_env, only: int8, int64, real64, real128, real_kinds, iostat_eor
  use ieee_arithmetic, only: ieee_selected_real_kind
  implicit none
  integer :: i, j

  integer, parameter :: dp = selected_real_kind(12, 100), sp = ieee_selected_real_kind(6)
  integer, parameter :: kinds(*) = [selected_int_kind(2), selected_int_kind(10), selected_int_kind(50), &
      selected_real_kind(16), selected_real_kind(40), selected_real_kind(r=9000), selected_real_kind(40, 9000), &
      selected_char_kind('ISO_10646'), kind(1d0), real_kinds, c_long, c_long_double, c_int_fast16_t, iostat_eor]
  integer, parameter :: model(*) = [digits(1.0), digits(1_8), precision(1d0), range(1_2), range((1.0, 0.0)), &
      minexponent(1d0), maxexponent(1.0), radix(1), bit_size(1), exponent(1000.0), storage_size((1d0, 1d0))]
  integer, parameter :: whole(*) = [7/2, -7/2, 2**10, 2**(-1), (-1)**(-3), mod(-7, 3), modulo(-7, 3), sign(3, -1), &
      dim(3, 5), abs(-4), max(1, 9, 3), min0(4, 2), int(-2.7), nint(2.5), nint(-2.5), ceiling(-0.5), floor(-0.5), &
      merge(1, 2, 1.0 > 2), ichar('a'), max1(1.5, 2.5), int(z'7f'), idint(3.9d0)]
  integer, parameter :: bits(*) = [iand(12, 10), ior(12, z'3'), ieor(12, 10), not(5), ibset(0, 31), ibclr(-1, 0), &
      ibits(255, 2, 3), ishft(-1, -4), ishft(1, 32), ishftc(9, 1, 4), ishftc(1, -1), shifta(-16, 2), shiftr(-16, 28), &
      dshiftl(1, -1, 3), dshiftr(1, -1, 3), merge_bits(12, 3, 10), maskl(3), maskr(3), leadz(5_int8), trailz(8), &
      popcnt(-1_2), poppar(7), lshift(3, 2), xor(5, 1)]
  integer(16), parameter :: wide(3) = [huge(1_16), -2_16**100, int(1d30, 16)]
  logical, parameter :: truths(*) = [btest(4, 2), bge(-1, 1), 'a' < 'ab', 'a' == 'a  ', lgt('b', 'a'), &
      (1, 2) /= (1, 3), .true. .neqv. .true., .not. any([.false.]), all([1, 2] > 0), parity([.true., .true.])]

  real(dp), parameter :: pi = 4*atan(1.0_dp), big = huge(big)
  real(dp), parameter :: doubles(*) = [real(dp) :: 0.1, 0.1d0, 1/3.0_dp, 1.1d0**7, 1.1d0**(-3), 2**0.5d0, sqrt(2d0), &
      exp(1d0), log(10d0), log10(2d0), sin(pi), cos(pi/3), tan(1d0), asin(0.3d0), acos(-1d0), atan2(-1d0, -2d0), &
      atan(1d0, 3d0), sinh(1d0), acosh(2d0), erf(0.5d0), erfc(3d0), gamma(4.5d0), log_gamma(100d0), hypot(3d0, 5d0), &
      bessel_j0(1d0), bessel_yn(2, 1.5d0), epsilon(pi), tiny(pi), tiny(pi)/16, -0d0, mod(7.5d0, -2d0), &
      modulo(7.5d0, -2d0), sign(1d0, -0d0), aint(-2.7d0), anint(2.5d0), fraction(10d0), spacing(1d0), spacing(0d0), &
      rrspacing(3d0), scale(3d0, 4), set_exponent(3d0, 7), nearest(1d0, -1.0), nearest(1d0, 1.0), nearest(0d0, 1.0), &
      dprod(1.1, 1.3), dble(9007199254740993_int64), dabs(-1d0), real(z'3ff8000000000000', dp), abs((3d0, 4.1d0))]
  real, parameter :: singles(*) = [16777217.0, 1e-40, huge(1.0), real(pi), float(7), amax0(1, 2), 0.1 + 0.2, &
      sum([(1.0/i, i = 1, 100)]), product([1.1, 1.2, 1.3]), dot_product([0.1, 0.2], [3, 4]), transfer(1065353217, 1.0)]
  real(real128), parameter :: quads(3) = [acos(-1.0_real128), tiny(1.0_real128), -huge(1.0_real128)]
  real(c_long_double), parameter :: longs(2) = [1/3.0_c_long_double, -epsilon(1.0_c_long_double)]
  complex(dp), parameter :: z = (1.1d0, -2), complexes(*) = [z*z, 1/z, z**3, z**(-2), z**0.5d0, sqrt(z), &
      sqrt((-4d0, 0)), exp(z), log(z), sin(z), cos(z), conjg(z), -z, cmplx(pi, 1, dp), dcmplx(0.1, 2), z + z%im]

  character(*), parameter :: text = 'it''s a \ ' // achar(10) // trim('end  ') // repeat('ab', 2) // c_null_char
  character(4), parameter :: words(*) = [character(4) :: 'a', 'toolong', adjustl('  b'), adjustr('c  '), text(2:4)]
  character(kind=4, len=3), parameter :: unicode = char(955, 4) // 4_'x'
  integer, parameter :: places(*) = [len(text), len_trim(words), index('abcabc', 'bc'), index('abcabc', 'bc', .true.), &
      scan('hello', 'ol'), verify('hello', 'he'), verify('aa', 'a'), words%len]

  integer, parameter :: grid(0:1, -1:1) = reshape([5, 2, 9, 4, 9, 1], [2, 3]), ones(2, 2) = 1
  integer, parameter :: shapes(*) = [size(grid), size(grid, 2), shape(grid), lbound(grid), ubound(grid), &
      lbound(grid(:, :)), ubound(grid + 0, 2), rank(grid), grid(1, 0), grid(0, 1:-1:-2), grid(1, [1, -1])]
  integer, parameter :: reduced(*) = [sum(grid, 1), sum(grid, grid > 4), maxval(grid, 2), minval(grid), &
      count(grid > 2, 1), maxloc(grid), maxloc(grid, back=.true.), minloc(grid, 2), findloc(grid, 9), &
      findloc(grid, 7), iall(grid(0, :)), iany(grid), iparity(grid), pack(grid, grid > 4), &
      pack([1, 2], [.false., .true.], [7, 8, 9]), unpack([1], [.false., .true.], 0), ((i*j, i = 1, j), j = 1, 3)]
  integer, parameter :: moved(*) = [transpose(grid), matmul(ones, grid), matmul(grid, [1, 2, 3]), &
      spread([1, 2], 1, 2), spread([1, 2], 2, 2), cshift(grid, 1, 2), eoshift([1, 2, 3], -1, 8), &
      reshape([1, 2, 3], [2, 3], [0, 7], [2, 1]), transfer(1d0, [0]), [integer :: (i, i = 1, 0)]]

  enum, bind(c)
    enumerator :: first, fifth = 5, sixth
  end enum

  type point
    integer(1) :: tag = 3
    real(dp) :: x(0:1) = [1, 2]
    character(3) :: name = 'p'
  end type
  type, extends(point) :: heavy
    logical(1) :: fixed = .true.
    complex :: mass = (1, 2)
  end type
  type empty
  end type
  type mixed
    integer(2) :: a
    real, allocatable :: matrix(:, :)
    integer(1) :: b
    real, pointer :: scalar => null()
    class(point), allocatable :: one, many(:)
    integer(1) :: c
    class(*), pointer :: anything
    character(:), allocatable :: label, labels(:)
    procedure(measure), pointer :: action => null()
    type(point), allocatable :: spare(:)
    type(empty) :: nothing
    type(heavy) :: inner(2)
    real(real128) :: quad
    type(c_ptr) :: address = c_null_ptr
    character(kind=4, len=3) :: glyphs
  contains
    procedure :: measure
    procedure, pass(b), non_overridable :: scaled
    generic :: operator(*) => scaled
  end type
  type a_type_whose_name_is_too_long_to_be_spelt_in_its_table
    integer :: n
  end type
  type(heavy), parameter :: bodies(2) = [heavy(1, 0, 'abcd', mass=2), heavy(point=point(name='q'))]
  real(dp), parameter :: parts(*) = [bodies(2)%x, bodies%x(1), real(lbound(bodies(1)%x), dp)]

  integer(1) :: small
  real(dp) :: padded, aliased(3), alias(4)
  character(5) :: tail
  real :: blank, e1, e2(3), e3, e4(2), e5
  common /shared/ small, padded, aliased, tail // blank
  equivalence (aliased(2), alias(1)), (e1, e2(2)), (e3, e4(2)), (e5, e2(3))
  integer, bind(c, name='Bound_Name') :: bound
  real, allocatable, target :: field(:, :)

  interface
    subroutine outside(a, n, f)
      integer, value :: n
      real, intent(inout) :: a(0:n, *)
      real, external, optional :: f
    end subroutine
  end interface
contains
  real function measure(self)
    class(mixed), intent(in) :: self
    measure = self%a
  end function

  pure function scaled(a, b) result(r)
    real, intent(in) :: a(2:)
    class(mixed), intent(in) :: b
    real :: r(size(a(3:)) + b%inner(1)%tag, max(2, -b%a))
    r = 0
  end function

  subroutine anything(x, p, s) bind(c)
    type(*), dimension(..) :: x
    real, pointer, intent(out) :: p(:)
    character(*) :: s
    p => null()
  end subroutine
end module
