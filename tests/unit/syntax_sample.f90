! One of nearly every statement, for parse_test.c. gfortran accepts it with
! -fsyntax-only -std=legacy -fdec -fcray-pointer -fcoarray=single.
module shapes
  use, intrinsic :: iso_c_binding, only: c_int, ip => c_intptr_t
  use :: iso_fortran_env
  implicit none (type, external)
  private
  public :: matrix, shape_t, operator(.dot.), operator(/), operator(//), assignment(=), write(formatted)
  enum, bind(c)
    enumerator :: red = 1, green
    enumerator blue
  end enum
  type :: matrix(k, n)
    integer, kind :: k = 4
    integer, len :: n
    real(k) :: v(n, n)
  end type matrix
  type, abstract :: shape_t
    private
    procedure(real), pointer, nopass :: scale => null()
  contains
    private
    procedure(area_of), deferred, public :: area
  end type
  type box
    sequence
    character*8 name, tags(2)*4
  endtype
  type :: cell
    real x
  contains
    final release
  end type
  abstract interface
    pure real(kind=8) function area_of(self) result(a)
      import :: shape_t
      class(shape_t), intent(in) :: self
    end function
  end interface
  interface operator(.dot.)
    module procedure :: dot
  end interface operator(.dot.)
  interface operator(/)
    procedure dot
  end interface
  interface operator(//)
    procedure dot
  end interface
  interface assignment(=)
    procedure set
  end interface
  interface write(formatted)
    procedure show
  end interface
  interface
    module subroutine later(x, y)
      type(*), dimension(..), intent(in out) :: x
      class(*), allocatable :: y(:)
    end subroutine
  end interface
  integer(c_int), bind(c, name='count' // "er"), protected :: counter
  character(len=:), allocatable :: text
  real, parameter :: table(*) = [real :: 1, .5, 2., 3e0, 4.d+1], empty(0) = (/ real :: /)
  real, codimension[2, *], save :: field(3)
contains
  elemental type(real) function dot(a, b)
    type(cell), intent(in) :: a, b
    dot = a % x * b%x
  end function dot
  subroutine set(a, b)
    type(cell), intent(out) :: a
    real, intent(in) :: b
    a%x = b
  end subroutine
  impure elemental subroutine release(a)
    type(cell), intent(inout) :: a
  endsubroutine release
  subroutine show(a, unit, kind, widths, status, message)
    class(cell), intent(in) :: a
    integer, intent(in) :: unit, widths(:)
    character(*), intent(in) :: kind
    integer status
    character*(*) message
    intent(out) status
    intent(inout) :: message
    write (unit, '(f8.2)', iostat=status), a%x
  end subroutine
end module

submodule (shapes) details
contains
  module procedure later
    select type (z => y)
    type is (real(8))
    type is (character(*))
    class is (shape_t)
    class default
    end select
  end procedure
end submodule details

block data start
  common /state/ a, b(2), /spare/ c
  double precision c
  save /state/
  data a /1.0/ b /2*-1.0/, c /+1d0/
end block data start

recursive subroutine old(n, x, *)
  implicit double precision (a-h), character*4 (s), integer*2 (i, j)
  dimension x(0:n, *), work(8)
  parameter (m = 3, mm = m**2)
  byte small
  double complex z /(1.0, 2.0)/
  complex*16 w
  equivalence (work(1), w), (small, i)
  pointer (address, pointee(10))
  namelist /input/ a, b /more/ c
  external other
  intrinsic sin
  volatile a
  structure /pair/
    integer left
    union
      map
        real right
      end map
      map
        structure inner
          integer deep
        end structure
      end map
    end union
  end structure
  record /pair/ p, ps(2)
  f(u, v) = u * v
  data (work(k), k = 3, 8) /6*0/
  p.left = ps(1).inner.deep
  cost$ = iand(n, z'ff')
  assign 20 to k
  go to k, (20, 30)
  goto (20, 30), n
  if (a) 20, 30, 30
20 call other(%val(n), 3habc, *30)
  entry again(n, *)
  do 30, k = 1, 2
  do 30 while (a .lt. 1)
30 continue
40 format (1x, 'it''s', 2(i4, /), 5hdon't)
  read 40, n
  read (*, input)
  print *
  type *, 'old'
  rewind 5; backspace (5); end file 5; flush (unit=5)
  inquire (iolength=n) a, b
  pause 'wait'
  return 1
end

use iso_fortran_env
real, allocatable, target :: a(:), c(:)[:]
real, pointer :: p(:, :)
type(event_type) :: done[*]
type(lock_type) :: gate[*]
character(:), allocatable :: s
allocate (real :: a(0:9), c(4)[*], stat=i)
allocate (character(len=3) :: s)
p(1:2, 1:5) => a
outer: where (a > 0)
  where (a > 1) a = 1
else where (a < -1) outer
elsewhere
end where outer
forall (i = 1:2, a(i) /= 0) p(i, :) = 0
forall (i = 1:2)
  forall (j = 1:2) p(i, j) = i
endforall
pick: select case (s(1:1) // 'abc'(2:2))
case ('a':'c', :'0') pick
  exit pick
case default
end select pick
associate (x => a(1) + 1, y => c(1))
  block
    integer k
    do
      if (x >= y) exit
      cycle
    enddo
  end block
end associate
critical
  c(:)[1] = 0
end critical
sync all
sync images (*)
event post (done[1])
event wait (done, until_count=1)
lock (gate); unlock (gate)
nullify (p)
deallocate (a, stat=i)
if (i == 1) then; stop; elseif (i == 2) then; error stop 2, quiet=.true.; else; fail image; endif
contains
  subroutine any_rank(x)
    real x(..)
    select rank (x)
    rank (0)
    rank (*)
    rank default
    end select
  end subroutine
end
