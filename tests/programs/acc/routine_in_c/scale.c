static double factor = 1;
#pragma acc declare copyin(factor)

#pragma acc routine seq
void scaled(const double *x, double *y)
{
    *y = factor * *x;
}

void set_factor(double value)
{
    factor = value;
#pragma acc update device(factor)
}
