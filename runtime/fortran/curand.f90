! The host's part of NVIDIA's cuRAND, which the program links itself. Arrays, of any rank, are passed by their address
! on the device. Counts, seeds and offsets may be integers of kind 4 or 8.
module curand
  use, intrinsic :: iso_c_binding, only: c_double, c_float, c_int, c_int64_t, c_intptr_t, c_loc, c_ptr
  implicit none
  private :: c_double, c_float, c_int, c_int64_t, c_intptr_t, c_loc, c_ptr
  private :: set_seed, set_offset, fill_bits_4, fill_bits_8, fill_uniform_4, &
    fill_uniform_8, fill_normal_4, fill_normal_8, fill_log_normal_4, fill_log_normal_8, wide

  type, bind(c) :: curandGenerator
    type(c_ptr) :: handle
  end type

  integer(c_int), parameter :: CURAND_STATUS_SUCCESS = 0, CURAND_STATUS_VERSION_MISMATCH = 100, &
    CURAND_STATUS_NOT_INITIALIZED = 101, CURAND_STATUS_ALLOCATION_FAILED = 102, CURAND_STATUS_TYPE_ERROR = 103, &
    CURAND_STATUS_OUT_OF_RANGE = 104, CURAND_STATUS_LENGTH_NOT_MULTIPLE = 105, &
    CURAND_STATUS_DOUBLE_PRECISION_REQUIRED = 106, CURAND_STATUS_LAUNCH_FAILURE = 201, &
    CURAND_STATUS_PREEXISTING_FAILURE = 202, CURAND_STATUS_INITIALIZATION_FAILED = 203, &
    CURAND_STATUS_ARCH_MISMATCH = 204, CURAND_STATUS_INTERNAL_ERROR = 999
  integer(c_int), parameter :: CURAND_RNG_PSEUDO_DEFAULT = 100, CURAND_RNG_PSEUDO_XORWOW = 101, &
    CURAND_RNG_PSEUDO_MRG32K3A = 121, CURAND_RNG_PSEUDO_MTGP32 = 141, CURAND_RNG_PSEUDO_MT19937 = 142, &
    CURAND_RNG_PSEUDO_PHILOX4_32_10 = 161, CURAND_RNG_QUASI_DEFAULT = 200, CURAND_RNG_QUASI_SOBOL32 = 201, &
    CURAND_RNG_QUASI_SCRAMBLED_SOBOL32 = 202, CURAND_RNG_QUASI_SOBOL64 = 203, CURAND_RNG_QUASI_SCRAMBLED_SOBOL64 = 204
  integer(c_int), parameter :: CURAND_ORDERING_PSEUDO_BEST = 100, CURAND_ORDERING_PSEUDO_DEFAULT = 101, &
    CURAND_ORDERING_PSEUDO_SEEDED = 102, CURAND_ORDERING_PSEUDO_LEGACY = 103, CURAND_ORDERING_PSEUDO_DYNAMIC = 104, &
    CURAND_ORDERING_QUASI_DEFAULT = 201

  interface
    integer(c_int) function curandCreateGenerator(generator, rng_type) bind(c, name='curandCreateGenerator')
      import
      type(curandGenerator), intent(out) :: generator
      integer(c_int), value :: rng_type
    end function

    integer(c_int) function curandCreateGeneratorHost(generator, rng_type) bind(c, name='curandCreateGeneratorHost')
      import
      type(curandGenerator), intent(out) :: generator
      integer(c_int), value :: rng_type
    end function

    integer(c_int) function curandDestroyGenerator(generator) bind(c, name='curandDestroyGenerator')
      import
      type(curandGenerator), value :: generator
    end function

    integer(c_int) function curandGetVersion(version) bind(c, name='curandGetVersion')
      import
      integer(c_int), intent(out) :: version
    end function

    integer(c_int) function curandSetStream(generator, stream) bind(c, name='curandSetStream')
      import
      type(curandGenerator), value :: generator
      integer(c_intptr_t), value :: stream
    end function

    integer(c_int) function curandSetGeneratorOrdering(generator, order) bind(c, name='curandSetGeneratorOrdering')
      import
      type(curandGenerator), value :: generator
      integer(c_int), value :: order
    end function

    integer(c_int) function curandSetQuasiRandomGeneratorDimensions(generator, num) &
        bind(c, name='curandSetQuasiRandomGeneratorDimensions')
      import
      type(curandGenerator), value :: generator
      integer(c_int), value :: num
    end function
  end interface

  abstract interface
    integer(c_int) function warpfort_setting(generator, number) bind(c)
      import
      type(curandGenerator), value :: generator
      integer(c_int64_t), value :: number
    end function

    integer(c_int) function warpfort_filling(generator, array, count) bind(c)
      import
      type(curandGenerator), value :: generator
      type(c_ptr), value :: array
      integer(c_int64_t), value :: count
    end function

    integer(c_int) function warpfort_filling_4(generator, array, count, mean, deviation) bind(c)
      import
      type(curandGenerator), value :: generator
      type(c_ptr), value :: array
      integer(c_int64_t), value :: count
      real(c_float), value :: mean, deviation
    end function

    integer(c_int) function warpfort_filling_8(generator, array, count, mean, deviation) bind(c)
      import
      type(curandGenerator), value :: generator
      type(c_ptr), value :: array
      integer(c_int64_t), value :: count
      real(c_double), value :: mean, deviation
    end function
  end interface

  interface curandSetPseudoRandomGeneratorSeed
    module procedure set_seed
  end interface
  interface curandSetGeneratorOffset
    module procedure set_offset
  end interface
  interface curandGenerate
    module procedure fill_bits_4, fill_bits_8, fill_uniform_4, fill_uniform_8
  end interface
  interface curandGenerateLongLong
    module procedure fill_bits_8
  end interface
  interface curandGenerateUniform
    module procedure fill_uniform_4, fill_uniform_8
  end interface
  interface curandGenerateUniformDouble
    module procedure fill_uniform_8
  end interface
  interface curandGenerateNormal
    module procedure fill_normal_4, fill_normal_8
  end interface
  interface curandGenerateNormalDouble
    module procedure fill_normal_8
  end interface
  interface curandGenerateLogNormal
    module procedure fill_log_normal_4, fill_log_normal_8
  end interface
  interface curandGenerateLogNormalDouble
    module procedure fill_log_normal_8
  end interface

contains

  integer(c_int64_t) function wide(number)
    class(*), intent(in) :: number
    select type (number)
    type is (integer(4))
      wide = number
    type is (integer(8))
      wide = number
    class default
      error stop 'warpfort: error: a count, seed or offset for cuRAND must be an integer of kind 4 or 8'
    end select
  end function

  integer(c_int) function set_seed(generator, seed)
    type(curandGenerator), intent(in) :: generator
    class(*), intent(in) :: seed
    procedure(warpfort_setting), bind(c, name='curandSetPseudoRandomGeneratorSeed') :: c_set_seed
    set_seed = c_set_seed(generator, wide(seed))
  end function

  integer(c_int) function set_offset(generator, offset)
    type(curandGenerator), intent(in) :: generator
    class(*), intent(in) :: offset
    procedure(warpfort_setting), bind(c, name='curandSetGeneratorOffset') :: c_set_offset
    set_offset = c_set_offset(generator, wide(offset))
  end function

  integer(c_int) function fill_bits_4(generator, array, num)
    type(curandGenerator), intent(in) :: generator
    integer(4), target :: array(..)
    class(*), intent(in) :: num
    procedure(warpfort_filling), bind(c, name='curandGenerate') :: c_bits_4
    fill_bits_4 = c_bits_4(generator, c_loc(array), wide(num))
  end function

  integer(c_int) function fill_bits_8(generator, array, num)
    type(curandGenerator), intent(in) :: generator
    integer(8), target :: array(..)
    class(*), intent(in) :: num
    procedure(warpfort_filling), bind(c, name='curandGenerateLongLong') :: c_bits_8
    fill_bits_8 = c_bits_8(generator, c_loc(array), wide(num))
  end function

  integer(c_int) function fill_uniform_4(generator, array, num)
    type(curandGenerator), intent(in) :: generator
    real(4), target :: array(..)
    class(*), intent(in) :: num
    procedure(warpfort_filling), bind(c, name='curandGenerateUniform') :: c_uniform_4
    fill_uniform_4 = c_uniform_4(generator, c_loc(array), wide(num))
  end function

  integer(c_int) function fill_uniform_8(generator, array, num)
    type(curandGenerator), intent(in) :: generator
    real(8), target :: array(..)
    class(*), intent(in) :: num
    procedure(warpfort_filling), bind(c, name='curandGenerateUniformDouble') :: c_uniform_8
    fill_uniform_8 = c_uniform_8(generator, c_loc(array), wide(num))
  end function

  integer(c_int) function fill_normal_4(generator, array, num, mean, stddev)
    type(curandGenerator), intent(in) :: generator
    real(4), target :: array(..)
    class(*), intent(in) :: num
    real(4), intent(in) :: mean, stddev
    procedure(warpfort_filling_4), bind(c, name='curandGenerateNormal') :: c_normal_4
    fill_normal_4 = c_normal_4(generator, c_loc(array), wide(num), mean, stddev)
  end function

  integer(c_int) function fill_normal_8(generator, array, num, mean, stddev)
    type(curandGenerator), intent(in) :: generator
    real(8), target :: array(..)
    class(*), intent(in) :: num
    real(8), intent(in) :: mean, stddev
    procedure(warpfort_filling_8), bind(c, name='curandGenerateNormalDouble') :: c_normal_8
    fill_normal_8 = c_normal_8(generator, c_loc(array), wide(num), mean, stddev)
  end function

  integer(c_int) function fill_log_normal_4(generator, array, num, mean, stddev)
    type(curandGenerator), intent(in) :: generator
    real(4), target :: array(..)
    class(*), intent(in) :: num
    real(4), intent(in) :: mean, stddev
    procedure(warpfort_filling_4), bind(c, name='curandGenerateLogNormal') :: c_log_normal_4
    fill_log_normal_4 = c_log_normal_4(generator, c_loc(array), wide(num), mean, stddev)
  end function

  integer(c_int) function fill_log_normal_8(generator, array, num, mean, stddev)
    type(curandGenerator), intent(in) :: generator
    real(8), target :: array(..)
    class(*), intent(in) :: num
    real(8), intent(in) :: mean, stddev
    procedure(warpfort_filling_8), bind(c, name='curandGenerateLogNormalDouble') :: c_log_normal_8
    fill_log_normal_8 = c_log_normal_8(generator, c_loc(array), wide(num), mean, stddev)
  end function
end module
