c Routines reach a declared common block, however they divide it.
c flags: -acc
      program commons
      real(8) weight
      common /state/ weight(3), kount, hits
!$acc declare create(/state/)
      integer hits
      real a(20)
      kount = 2
      weight = (/ 1, 10, 100 /)
      hits = 0
!$acc update device(/state/)
      weight = 0
!$acc parallel loop
      do i = 1, 20
        a(i) = scaled(i)
      end do
      if (a(3) .ne. 106) error stop 'values'
!$acc serial
      weight(3) = 7
      kount = 1
      a(1) = scaled(1)
!$acc end serial
!$acc update self(hits)
      if (a(1) .ne. 8 .or. hits .ne. 21) error stop 'changes'
      print *, 'PASSED'
      end

      function scaled(i)
!$acc routine seq
      real(8) first, rest
      common /state/ first, rest(2), n, ncalls
!$acc declare create(/state/)
!$acc atomic
      ncalls = ncalls + 1
      scaled = real(n*i*first + rest(2))
      end
