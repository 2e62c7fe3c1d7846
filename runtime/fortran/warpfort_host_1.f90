! Version 1 of the calls that the host rewrite emits. operands.c and directives.c define them, and abi/host.h has their
! numbers. Released objects depend on both, so an incompatible change takes a new module.
!
! Each thread has a stack of open directives and a stack of operands. An operand describes a variable, or a part of one:
!
!   !$acc parallel copyin(a(2:n))       call warpfort_begin('f.f90', 'step', 12, 0, device, queue)
!                                       call warpfort_array(a)
!                                       call warpfort_subscript(1, 2, n, 1)
!                                       call warpfort_item('a(2:n)', hold, to)
!                                       call warpfort_array(a)         ! each captured variable, in order
!                                       call warpfort_run(launcher)
!                                       call warpfort_end()
!
! A dummy that receives the user's data is a target, or the optimiser would assume that no later call changes it.
! Strings end in warpfort_nul. The procedures claim to be pure so that pure procedures may hold directives.
!
! Two more entry points are external, since the caller declares them with the type and rank of `x`, which is a pointer
! or an allocatable:
!
!   wf1descriptor(x, storage, rank, element_bytes)   pushes the target of `x`
!   wf1alias(x, type_code)                           pops an operand, and makes it the target of `x`
module warpfort_host_1
  use, intrinsic :: iso_c_binding, only: warpfort_address => c_ptr, warpfort_nul => c_null_char, &
                                         warpfort_code => c_funptr, warpfort_code_of => c_funloc, &
                                         warpfort_point => c_f_pointer
  use warpfort_intrinsics, only: warpfort_allocated => allocated, warpfort_associated => associated, &
                                 warpfort_char => char, warpfort_int => int, warpfort_lbound => lbound, &
                                 warpfort_len => len, warpfort_present => present, warpfort_size => size, &
                                 warpfort_bits => storage_size, warpfort_ubound => ubound, &
                                 warpfort_iand => iand, warpfort_ior => ior, warpfort_address_of => loc
  implicit none
  ! Beside a third name for one of these, gfortran may find the user's two ambiguous. c_loc would bring such a name.
  private :: warpfort_address, warpfort_code

  integer(8), parameter :: warpfort_omitted = -huge(0_8)

  ! Where an array lies. An absent one has no address.
  type warpfort_place
    type(warpfort_address) :: address
    integer(8) :: extents(15)
  end type

  abstract interface
    pure subroutine warpfort_launcher() bind(c)
    end subroutine
  end interface

  ! Directives
  interface
    ! Being impure, it keeps gfortran from concluding that a function with a directive has no effects.
    module subroutine warpfort_begin(file, procedure, line, flags, device, queue)
      character, intent(in) :: file(*), procedure(*)
      integer(8), value :: line, flags, device, queue
    end subroutine

    pure module subroutine warpfort_pure_begin(file, procedure, line, flags, device, queue)
      character, intent(in) :: file(*), procedure(*)
      integer(8), value :: line, flags, device, queue
    end subroutine

    ! Pops an operand and acts on it.
    pure module subroutine warpfort_item(name, action, flags)
      character, intent(in) :: name(*)
      integer(8), value :: action, flags
    end subroutine

    ! The same, and then for the target of each component that `members` leads to: rows of Wf1Member.
    pure module subroutine warpfort_deep_item(name, action, flags, members)
      character, intent(in) :: name(*)
      integer(8), value :: action, flags
      integer(8), intent(in) :: members(*)
    end subroutine

    ! Attaches the pointers that the items so far have named. warpfort_run and warpfort_end imply it.
    pure module subroutine warpfort_attach()
    end subroutine

    pure module subroutine warpfort_shape(gangs, workers, vector_length)
      integer(8), value :: gangs, workers, vector_length
    end subroutine

    ! Pops all of the directive's operands as the captures of a region.
    pure module subroutine warpfort_run(launcher)
      procedure(warpfort_launcher) :: launcher
    end subroutine

    pure module subroutine warpfort_control(operation, value)
      integer(8), value :: operation, value
    end subroutine

    pure module subroutine warpfort_end()
    end subroutine
  end interface

  ! The host's OpenMP (omp_host.c)
  interface
    ! The settings for teams, which are 0 until the program or the environment gives them.
    pure integer(8) module function warpfort_max_teams()
    end function

    pure integer(8) module function warpfort_thread_limit()
    end function

    ! After a region that the host does not wait for.
    ! If it sets `needs_task`, the caller makes a task that calls warpfort_finish. Otherwise warpfort_taskwait waits.
    module subroutine warpfort_defer(needs_task)
      logical(4), intent(out) :: needs_task
    end subroutine

    module subroutine warpfort_finish()
    end subroutine

    module subroutine warpfort_taskwait()
    end subroutine
  end interface

  ! Arguments for contiguous dummies
  interface
    ! Whether its elements are adjacent, or it is absent. An `x` that is not at `address` is a copy, and is not.
    logical(4) module function warpfort_is_dense(x, address)
      type(*), intent(in), optional, target :: x(..)
      integer(8), intent(in), optional :: address
    end function

    ! Whether it has a copy of its own on the current device, which this does not start.
    logical(4) module function warpfort_is_mapped(x)
      type(*), intent(in), target :: x(..)
    end function

    module subroutine warpfort_find_place(x, place)
      type(*), intent(in), optional, target :: x(..)
      type(warpfort_place), intent(out) :: place
    end subroutine
  end interface

  ! Pushing an operand
  interface
    ! A variable that is absent or unallocated.
    pure module subroutine warpfort_none(rank)
      integer(8), value :: rank
    end subroutine

    pure module subroutine warpfort_scalar(x, bits)
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: x
      type(*), intent(in), target :: x(*)
      integer(8), value :: bits
    end subroutine

    ! A scalar of any type, which type(*) cannot promise. With warpfort_axis, the first element of an array.
    pure module subroutine warpfort_object(x, bits)
      class(*), intent(in), target :: x
      integer(8), value :: bits
    end subroutine

    ! The four bytes that identify the dynamic type of `x`.
    pure module subroutine warpfort_type_tag(x)
      class(*), intent(in), target :: x
    end subroutine

    ! Eight bytes that hold the address of a procedure.
    pure module subroutine warpfort_procedure(address)
      type(warpfort_code), value :: address
    end subroutine

    pure module subroutine warpfort_array(x)
      type(*), intent(in), target :: x(..)
    end subroutine

    pure module subroutine warpfort_load(saved)
      integer(8), intent(in) :: saved(*)
    end subroutine
  end interface

  ! Changing the top operand
  interface
    pure module subroutine warpfort_lower(dimension, lower)
      integer(8), value :: dimension, lower
    end subroutine

    ! Adds a dimension. `last` is the element at `upper` in it, and at the lower bound of every other.
    pure module subroutine warpfort_axis(last, lower, upper)
      class(*), intent(in), target :: last
      integer(8), value :: lower, upper
    end subroutine

    ! Makes it a copy of what the host has now, which is not the device's copy, and whose changes are dropped.
    pure module subroutine warpfort_snapshot()
    end subroutine

    ! Adds a contiguous dimension.
    pure module subroutine warpfort_extent(lower, upper)
      integer(8), value :: lower, upper
    end subroutine

    ! Dimensions count from 1, among those of the last variable or component.
    pure module subroutine warpfort_subscript(dimension, lower, upper, stride)
      integer(8), value :: dimension, lower, upper, stride
    end subroutine

    pure module subroutine warpfort_index(dimension, index)
      integer(8), value :: dimension, index
    end subroutine

    ! `rank` is that of a pointer or allocatable; an array that lies in place gets its shape from warpfort_extent.
    pure module subroutine warpfort_component(offset, storage, rank, element_bytes)
      integer(8), value :: offset, storage, rank, element_bytes
    end subroutine

    ! A scalar of deferred length, which the parent holds at `length_offset`.
    pure module subroutine warpfort_string_component(offset, storage, length_offset, kind)
      integer(8), value :: offset, storage, length_offset, kind
    end subroutine

    pure module subroutine warpfort_substring(first, last, kind)
      integer(8), value :: first, last, kind
    end subroutine
  end interface

  ! Popping an operand
  interface
    ! `saved` has 3 + 3 * rank elements.
    pure module subroutine warpfort_save(saved)
      integer(8), intent(out) :: saved(*)
    end subroutine

    ! Where the variable lies; for one that wf1descriptor pushed, where its descriptor does.
    module subroutine warpfort_locate(address)
      type(warpfort_address), intent(out) :: address
    end subroutine
  end interface
end module warpfort_host_1
