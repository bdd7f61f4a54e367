// A host scalar's value cannot pass from one iteration to the next.
void refused(int n, double *a)
{
    double previous = 0;
#pragma cuf kernel do
    for (int i = 0; i < n; i++) {
        a[i] -= previous;
        previous = a[i];
    }
}
