C Fixed form stays fixed, and a labelled loop under a directive becomes a launch.
C flags: -cuda -w
      SUBROUTINE CLEAR(A, N)
      REAL, DEVICE :: A(N)
!$CUF KERNEL DO <<<*, *>>>
      DO 10 I = 1, N
        A(I) = 0
   10 CONTINUE
      END
