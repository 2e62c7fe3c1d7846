program main
  use more_laws
  implicit none
  type(holder), target :: boxes(4)
  class(law), allocatable :: row(:)
  class(law), pointer :: p
  integer :: got(4, 5), i

  allocate (boxes(1)%one, source=table([1, 2, 3, 4]))
  allocate (boxes(2)%one, source=named_table([10, 20, 30, 40]))
  allocate (boxes(3)%one, source=line(7))
  allocate (boxes(4)%one, source=grid(reshape([(int(i, 2), i=1, 12)], [4, 3])))
  allocate (boxes(1)%many, source=[(line(i), i=1, 4)])
  allocate (row, source=[(line(-i), i=1, 4)])
  allocate (current, source=line(100))

  !$acc parallel loop private(p)
  do i = 1, 4
    got(i, 1) = boxes(i)%one%doubled(i)
    got(i, 2) = boxes(1)%many(i)%at(2) + row(i)%at(1)
    got(i, 3) = boxes(2)%one%at(i) + boxes(3)%one%at(i)
    p => boxes(5 - i)%one
    got(i, 4) = through_pointer(p, 1)
    select type (object => boxes(i)%one)
    type is (line)
      got(i, 5) = object%slopes(1)
    class is (table)
      got(i, 5) = size(object%values)
    class default
      got(i, 5) = -1
    end select
  end do
  if (any(got(:, 1) /= [2, 40, 42, 24])) error stop 1
  if (any(got(:, 2) /= [1, 2, 3, 4])) error stop 2
  if (any(got(:, 3) /= [17, 34, 51, 68])) error stop 3
  if (any(got(:, 4) /= [109, 107, 110, 101])) error stop 4
  if (any(got(:, 5) /= [4, 4, 7, -1])) error stop 5
  print '(a)', 'PASS'
end program
