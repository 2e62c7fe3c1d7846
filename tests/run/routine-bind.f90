! flags: -acc
! Device code calls the procedure that `routine bind` names, wherever the directive stands; the host calls the original.
module bound
  implicit none
contains
  integer function first()
    !$acc routine seq bind(first_on_device)
    first = -1
  end function

  integer function first_on_device()
    !$acc routine seq nohost
    first_on_device = 1
  end function
end module

integer function second()
  second = -20
end function

integer function third()
  third = -300
end function

integer function second_on_device()
  second_on_device = 20
end function

integer function other() bind(c, name='Third_On_Device')
  other = 300
end function

program main
  use bound
  implicit none
  integer, external :: second
  !$acc routine(second) seq bind(second_on_device)
  interface
    integer function third()
      !$acc routine seq bind('Third_On_Device')
    end function
  end interface
  integer :: total

  !$acc serial copyout(total)
  total = first() + second() + third()
  !$acc end serial
  if (total /= 321) error stop 1
  if (first() + second() + third() /= -321) error stop 2
  print '(a)', 'PASS'
end program
