c Host threads update device data atomically, or read it in an update of their own data.
c flags: -mp -cuda
      program atomics
      integer, device :: bins(2), next, step
      integer :: taken(200), got(2), last, total
      bins = 0
      next = 0
      step = 2
      total = 0
c$omp parallel do private(mine) num_threads(step + step + 0*bins(1))
c$omp& schedule(dynamic, step)
      do 10 i = 1, 200
c$omp atomic capture
        next = next + 1
        mine = next
c$omp end atomic
        taken(mine) = mine
c$omp atomic write
        last = step
c$omp atomic
        total = total + step
c$omp atomic
        bins(1 + mod(i, 2)) = bins(1 + mod(i, 2)) + step
   10 continue
c$omp atomic read
      mine = next
      got = bins
      if (any(got .ne. 200) .or. mine .ne. 200) stop 1
      if (sum(taken) .ne. 20100) stop 2
      if (last .ne. 2 .or. total .ne. 400) stop 3
      print *, 'PASSED'
      end
