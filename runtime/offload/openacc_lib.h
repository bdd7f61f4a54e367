! OpenACC's routines, for either source form. The translator moves this
! statement to the top of the program unit.
      use openacc
