! A pointer to an element travels by value, so a region that changes the element must say so.
! flags: -acc
! stops: stale_element.f90:14: error: 'pivot' is an element of an array that the region has changed
real, target :: a(8), b(8)
real, pointer :: pivot
a = 4
pivot => a(3)
!$acc kernels
a = a/pivot + 1
!$acc end kernels
!$acc kernels
a(4:) = 0; b = pivot
!$acc end kernels
!$acc kernels
a = a/pivot
b = pivot
!$acc end kernels
end
