// A loop under a pragma becomes copies round a launch.
void scale(int n, double *x)
{
#pragma cuf kernel do copy(x[0 : n])
    for (int i = 0; i < n; i++)
        x[i] *= 2;
}
