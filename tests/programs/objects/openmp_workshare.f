c     Transfers may stand in a workshare construct.
c     flags: -mp -cuda
      program shares
      real, device :: d(10)
      real h(10), g(10)
      d = 1
c$omp parallel workshare
c$omp& num_threads(2)
      h = d
      d = d + h
c$omp end parallel workshare
c$omp parallel num_threads(2)
c$omp workshare
      g = d
      d = d + g
c$omp end workshare
c$omp end parallel
      if (any(h .ne. 1) .or. any(g .ne. 2)) error stop 'copies'
      if (sum(d) .ne. 40) error stop 'run more than once'
      print *, 'PASSED'
      end
