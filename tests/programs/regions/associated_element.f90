! A name for an element, in a loop beside one whose private array is removed.
! flags: -acc
program associated_element
  implicit none
  call run(3, 2)
  print *, 'PASSED'
contains
  subroutine run(n, repeats)
    integer :: n, repeats, v(n), b(n), i, j, k, z
    v = 1
    !$acc serial copy(v) copyout(b)
    do i = 1, n
      block
        integer :: w(n)
        do z = 1, n
          w(z) = z + v(3)
        end do
        b(i) = w(2)
        do j = 1, n
          do k = 1, repeats
            associate (y => v(j))
              y = y + v(j)
            end associate
          end do
        end do
      end block
    end do
    !$acc end serial
    if (any(b /= [3, 6, 18]) .or. any(v /= 64)) error stop 'the elements are wrong'
  end subroutine
end program
