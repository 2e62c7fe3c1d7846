! flags: -acc
! A syntax error is reported at its own line, also in a continued statement.
program main
  real :: a(4)
  a = (1.0 + &
       2.0 * 3.0 ! error here: expected
end program
