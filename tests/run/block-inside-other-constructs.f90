! flags: -stdpar=gpu
! A block sees the index of the do concurrent, and the associate name, of the constructs around it.
program main
  implicit none
  integer, parameter :: n = 1031
  integer :: a(n), b(n), i, step
  i = 1
  step = -1
  associate (step => 3)
    do concurrent (i = 1:n)
      block
        integer :: twice
        twice = 2*i
        a(i) = twice + step
        b(i) = a(i) + 1
      end block
    end do
  end associate
  if (any(b /= [(2*i + 4, i = 1, n)])) error stop 1
  print '(a)', 'PASS'
end program
