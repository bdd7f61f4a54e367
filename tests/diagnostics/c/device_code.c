// Mistakes in device code are cufc's to report, at the user's line and column.
#define TWICE(x) ((x) + (x))

struct point {
    double x, y;
};

#pragma cuf device
static double norm(struct point p) { return p.x * p.x + p.y * p.y; }

__global__ int misdeclared(void);

__global__ void kernel(int n, const double *in, struct point *out, struct opaque *hidden)
{
    out[0].z = TWICE(undeclared);
    in[0] = norm(n) + norm(*out, 1);
    out[in[0]].x = n[0] % 2.0;
    out[1] = out[0] + 1;
    double *alias = n, pair[2] = {1, 2, 3}, row[n] = {0};
    int n;
    hidden++;
    switch (n) {
    case 1:
    case 2 - 1:
    case n:
        continue;
    }
    goto nowhere;
    asm("trap;");
    kernel<<<1, 1>>>(n, in, out, hidden);
    return 1;
}

int main(void)
{
    __shared__ int tile[4];
    kernel(1, 0, 0, 0);
    kernel<<<*, 1>>>(1, 0, 0, 0);
    norm<<<1, 1>>>((struct point){0});
}
