C Under -Mdlines, a line that starts with D is code.
C flags: -Mdlines
      K = 1
D     K = 2
      IF (K .NE. 2) ERROR STOP 'THE LINE WAS DROPPED'
      PRINT *, 'PASSED'
      END
