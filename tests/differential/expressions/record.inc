! Stores a digest of all the variables as the result of case j.
integers(j, t) = i1a + 3_8*i2a + 211_8*i2b + 40009_8*i4a + 8000009_8*i4b + 1600000009_8*i8a &
                 + merge(5, 0, l4a) + merge(11, 0, l1b)
do k1 = 1, 5
  integers(j, t) = mod(integers(j, t)*211 + v(k1), 1000000000039_8)
  reals(j, t) = reals(j, t) + reals(j, t) + w(k1)
  do k2 = 1, 5
    integers(j, t) = mod(integers(j, t)*211 + m(k2 - 3, k1), 1000000000039_8)
  end do
end do
reals(j, t) = reals(j, t) + cmplx(r4a, r4b, 8) + cmplx(r8b, r8a, 8) + z4a + z8b
