! Gives the variables their values for thread t. Inputs lie between -99 and 99.
i1a = inputs(1, t);  i1b = inputs(2, t)
i2a = inputs(3, t);  i2b = inputs(4, t)
i4a = inputs(5, t);  i4b = inputs(6, t)
i8a = inputs(7, t);  i8b = inputs(8, t)
r4a = inputs(9, t)/7.0;   r4b = inputs(10, t)/2.0
r8a = inputs(11, t)/7d0;  r8b = inputs(12, t)/2d0
z4a = cmplx(inputs(13, t)/3.0, inputs(14, t)/2);     z4b = cmplx(r4b, r4a)
z8a = cmplx(inputs(15, t)/3d0, inputs(16, t)/2, 8);  z8b = cmplx(r8b, r8a, 8)
l1a = inputs(17, t) > 0;  l1b = inputs(18, t) > 0
l4a = inputs(19, t) > 0;  l4b = inputs(20, t) > 0
v = inputs(21:25, t)
w = inputs(26:30, t)/3.0
m = reshape(inputs(31:55, t), [5, 5])
