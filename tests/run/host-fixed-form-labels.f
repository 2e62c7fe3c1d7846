! flags: -acc
! Regions keep labels, shared loop ends, entries and implicit types.
      PROGRAM LABELS
      COMMON /STATE/ SCALE, B(3)
      DIMENSION A(4,3)
      TWICE(X) = 2*X
      DO 10 J = 1, 3
C$ACC PARALLEL LOOP COPYOUT(A(:,J))
      DO 10 I = 1, 4
   10 A(I,J) = TWICE(REAL(I*J))
      IF (SUM(A) .NE. 120) ERROR STOP 1
      SCALE = 3; K = 0
   20 K = K + 1
C$ACC DATA COPY(/STATE/) COPYIN(A(1:                               4,
C$ACC&  1:3))
C$ACC PARALLEL LOOP
      DO 30 I = 1, 3
         B(I) = SCALE*A(K,I)
   30 CONTINUE
C$ACC END DATA
      IF (K .LT. 2) GO TO 20
      IF (B(3) .NE. 36) ERROR STOP 2
      CALL ADDONE(A, 12)
      IF (SUM(A) .NE. 132) ERROR STOP 3
      PRINT '(A)', 'PASS'
      END

      SUBROUTINE FIRST(A, N)
      DIMENSION A(N)
      A = 0
      ENTRY ADDONE(A, N)
C$ACC PARALLEL LOOP
      DO 10 I = 1, N
   10 A(I) = A(I) + 1
      END
