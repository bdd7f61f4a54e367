// A routine, and a way to change the variable that it uses.
static double gain = 2;
#pragma acc declare copyin(gain)

#pragma acc routine seq
double amplified(double x)
{
    return gain * x;
}

void set_gain(double value)
{
    gain = value;
#pragma acc update device(gain)
}
