// OpenACC that is wrong or not implemented.
// flags: -acc
struct mesh {
    int count;
};

void refused(int n, double *a, struct mesh mesh)
{
#pragma acc sweep
#pragma acc parallel loop copy(a[0 :]) stripe(2)
    for (int i = 0; i < n; i++)
        a[i] = 0;
#pragma acc parallel loop collapse(2) private(mesh.count)
    for (int i = 0; i < n; i++) {
#pragma acc update self(a[0 : n])
#pragma acc atomic
        a[i] < 1;
    }
#pragma acc kernels
    return;
}
