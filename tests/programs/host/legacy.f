C     Fixed form without a program statement: implicit typing, shared
C     labels, and what nvfortran forgives.
C flags: -cuda
      USE CUDAFOR
      PARAMETER (N = 6)
      DIMENSION H(N, 2), MASKS(2)
      REAL, DEVICE :: D(N, 2)
      REAL, MANAGED :: TOTAL
      LOGICAL FLAG
      CHARACTER*60 TEXT
      HALF(X) = X/2
      DATA MASKS /Z'0F', Z'F0'/
      IF (N .GT. 0) ISTAT = CUDAMEMSET(D, 1.0, 2*N) + 7
      IF (ISTAT .NE. 7) ERROR STOP 'IMPLICIT VARIABLE'
      DO 10 J = 1, 2
!$CUF KERNEL DO
      DO 10 I = 1, N
   10 D(I, J) = D(I, J) + I*J
      IF (I .NE. N + 1) ERROR STOP 'INDEX AFTER A DIRECTIVE LOOP'
!$CUF KERNEL DO(2)
      DO 15 J = 5, 2, -2
      DO 15 I = 1, 0
   15 D(I, 1) = 0
      IF (I .NE. 1 .OR. J .NE. 1) ERROR STOP 'INDICES OF EMPTY LOOPS'
      DO 20, J = 1, 2
   20 H(:, J) = D(:, J)
      TOTAL = HALF(H(N, 2))
      IF (TOTAL .NE. 6.5) ERROR STOP 'SHARED LABELS'
      WRITE (TEXT, '(A, F4.1)') 'A STRING THAT GOES ON ACROSS THE END OF
     & A LINE', D(1, 1)
      IF (TEXT(33:) .NE. ' END OF A LINE 2.0') ERROR STOP 'STRING'
   30 FLAG = MASKS(2) .EQ. Z'F0'
      IF (FLAG .NE. .TRUE. .OR. N .LT. 0) ERROR STOP 'LOGICALS'
      K = Z'FFFFFFFF'
      IF (K) K = K - 1
      IF (K .NE. -2) ERROR STOP 'BOZ'
      PRINT *, 'PASSED'
      END
