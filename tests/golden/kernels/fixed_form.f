C Fixed form: continuation, a shared label, an arithmetic IF and blanks in names.
C flags: -cuda -w
      ATTRIBUTES(GLOBAL) SUBROUTINE SIGNS(A, N)
      INTEGER, VALUE :: N
      DOUBLE PRECISION A(N,
     &                   2)
      DO 30 J = 1, 2
      DO 30 I = 1, N
        IF (A(I, J)) 10, 30, 20
   10   A(I, J) = -1.D0
        GO TO 30
   20   A(I, J) = 1 000.D0
   30 CONTINUE
      END
