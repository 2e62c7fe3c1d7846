! OpenMP's library: all of gfortran's module, and the device routines that older versions of it lack. libgomp defines
! the host routines. omp_routines.c defines the device routines under libgomp's names, and is linked ahead of it, which
! serves gfortran's omp_lib.h too.
module omp_lib
  use warpfort_gomp, warpfort_gomp_name => omp_lib
  implicit none

#if __GNUC__ < 13
  integer, parameter :: omp_initial_device = -1, omp_invalid_device = -4

  interface
    function omp_get_mapped_ptr(ptr, device_num) bind(c)
      use, intrinsic :: iso_c_binding, only: c_int, c_ptr
      type(c_ptr), value :: ptr
      integer(c_int), value :: device_num
      type(c_ptr) :: omp_get_mapped_ptr
    end function

    function omp_target_is_accessible(ptr, size, device_num) bind(c)
      use, intrinsic :: iso_c_binding, only: c_int, c_ptr, c_size_t
      type(c_ptr), value :: ptr
      integer(c_size_t), value :: size
      integer(c_int), value :: device_num
      integer(c_int) :: omp_target_is_accessible
    end function
  end interface
#endif
end module omp_lib
