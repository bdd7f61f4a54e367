// The twin of start.cuf.
#include "by_hand.cuh"

int main()
{
    int n = row("first_launches", 1000, 1000);
    if (!n)
        return 0;
    double *a = make<double>(n), t = now();
    each(
        n, LAMBDA(int i) { a[i] = i + 1; });
    double s = reduce(
        n, 0.0, plus(), LAMBDA(int i) { return a[i]; });
    s += reduce(
        n, 0.0, larger(), LAMBDA(int i) { return a[i]; });
    result_once(now() - t, s);
}
