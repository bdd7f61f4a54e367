module loops
contains
  subroutine double(x)
    real :: x(:, :)
    do concurrent(j=1:size(x, 2), i=1:size(x, 1))
      x(i, j) = 2*x(i, j)
    end do
  end subroutine
end module
