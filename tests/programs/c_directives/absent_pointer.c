// A pointer whose target is not on the device does no harm until a region follows it.
// flags: -mp=gpu
// stops: 'weights' was not present on the device at absent_pointer.c:15
int main(void)
{
    double host[40] = {0}, *weights = host, out[40];
    int is_weighted = 0;
#pragma omp target teams loop
    for (int i = 0; i < 40; i++)
        out[i] = is_weighted ? weights[i] : 1;
    if (out[39] != 1)
        return 0;

    is_weighted = 1;
#pragma omp target teams loop
    for (int i = 0; i < 40; i++)
        out[i] = is_weighted ? weights[i] : 1;
}
