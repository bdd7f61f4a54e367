// The twins of the steps programs: a launch for each loop or array statement.
#include "by_hand.cuh"

template <class F> __global__ void plane_kernel(int width, int height, F f)
{
    int i = blockIdx.x * 128 + threadIdx.x, j = blockIdx.y * 2 + threadIdx.y;
    if (i < width && j < height)
        f(i, j);
}

template <class F> void plane(int width, int height, F f)
{
    plane_kernel<<<dim3(blocks(width, 128), blocks(height, 2)), dim3(128, 2)>>>(width, height, f);
}

static void walls(int n)
{
    int side = n + 4, depth = 2;
    double *fields = make<double>(12 * side * side, 1);
    while (again())
        for (double *u = fields; u < fields + 12 * side * side; u += side * side) {
            each(
                depth * n, LAMBDA(int t) {
                    int i = t % depth, row = side * (t / depth + 2);
                    u[row + 1 - i] = u[row + 2 + i];
                });
            each(
                depth * n, LAMBDA(int t) {
                    int i = t % depth, row = side * (t / depth + 2);
                    u[row + n + 2 + i] = u[row + n + 1 - i];
                });
            plane(
                side, depth,
                LAMBDA(int i, int j) { u[i + side * (1 - j)] = -u[i + side * (2 + j)]; });
            plane(
                side, depth,
                LAMBDA(int i, int j) { u[i + side * (n + 2 + j)] = -u[i + side * (n + 1 - j)]; });
        }
    result(digest(fields, 12 * side * side));
}

static void relax(double *v, const double *u, int n)
{
    plane(
        n, n, LAMBDA(int i, int j) {
            int side = n + 2, e = i + 1 + side * (j + 1);
            v[e] = 0.25 * (u[e - 1] + u[e + 1] + u[e - side] + u[e + side]);
        });
}

static void smoothing(int n)
{
    int count = (n + 2) * (n + 2);
    double *start = make<double>(count, 1), *u = make<double>(count, 2),
           *v = make<double>(count, 3);
    while (again()) {
        relax(u, start, n);
        for (int sweep = 0; sweep < 10; sweep++)
            relax(v, u, n), relax(u, v, n);
    }
    result(digest(u, count));
}

static void equation_of_state(int side)
{
    int n = side * side;
    double *rho = make<double>(n, 1), *mx = make<double>(n, 2), *my = make<double>(n, 3),
           *e = make<double>(n, 4);
    double *u = make<double>(n), *v = make<double>(n), *p = make<double>(n), *c = make<double>(n);
    while (again()) {
        map<1>(
            u, n, LAMBDA(int i) { return mx[i] / rho[i]; });
        map<1>(
            v, n, LAMBDA(int i) { return my[i] / rho[i]; });
        map<1>(
            p, n, LAMBDA(int i) {
                return (1.4 - 1) * (e[i] + 0.5 * rho[i] * (u[i] * u[i] + v[i] * v[i]));
            });
        map<1>(
            c, n, LAMBDA(int i) { return 1.4 * p[i] / rho[i]; });
    }
    result(digest(c, n));
}

static void runge_kutta(int n)
{
    float *start = make<float>(n, 1), *y = make<float>(n), *rate = make<float>(n),
          *total = make<float>(n);
    while (again()) {
        map<4>(
            y, n, LAMBDA(int i) { return start[i]; });
        map<4>(
            total, n, LAMBDA(int i) { return start[i]; });
        for (float weight : {0.125f, 0.25f, 0.25f, 0.125f}) {
            map<4>(
                rate, n, LAMBDA(int i) { return 2 - y[i]; });
            map<4>(
                total, n, LAMBDA(int i) { return total[i] + weight * rate[i]; });
            map<4>(
                y, n, LAMBDA(int i) { return start[i] + weight * rate[i]; });
        }
    }
    result(digest(total, n));
}

static void shallow_water(int n)
{
    int side = n + 2, count = side * side;
    double *h = make<double>(count, 1), *u = make<double>(count, 2), *v = make<double>(count, 3);
    double *fx = make<double>(count), *fy = make<double>(count), *next = make<double>(count, 4);
    while (again()) {
        each(
            side, LAMBDA(int j) { h[side * j] = h[n + side * j]; });
        each(
            side, LAMBDA(int j) { h[n + 1 + side * j] = h[1 + side * j]; });
        each(
            side, LAMBDA(int i) { h[i] = h[i + side * n]; });
        each(
            side, LAMBDA(int i) { h[i + side * (n + 1)] = h[i + side]; });
        plane(
            n + 1, n, LAMBDA(int i, int j) {
                int e = i + side * (j + 1);
                fx[e] = u[e] * (h[e] + h[e + 1]);
            });
        plane(
            n, n + 1, LAMBDA(int i, int j) {
                int e = i + 1 + side * j;
                fy[e] = v[e] * (h[e] + h[e + side]);
            });
        plane(
            n, n, LAMBDA(int i, int j) {
                int e = i + 1 + side * (j + 1);
                next[e] = h[e] - 0.1 * (fx[e] - fx[e - 1] + fy[e] - fy[e - side]);
            });
        plane(
            n, n, LAMBDA(int i, int j) {
                int e = i + 1 + side * (j + 1);
                next[e] = fmax(next[e], 0.75);
            });
    }
    result(digest(next, count));
}

static void gradient(int n)
{
    double *b = make<double>(n, 1), *x = make<double>(n), *r = make<double>(n),
           *q = make<double>(n);
    double *p = make<double>(n + 2) + 1;
    while (again()) {
        map<4>(
            x, n, LAMBDA(int) { return 0.; });
        map<4>(
            r, n, LAMBDA(int i) { return b[i]; });
        map<4>(
            p, n, LAMBDA(int i) { return b[i]; });
        double rr = n;
        for (int trip = 0; trip < 5; trip++) {
            double alpha = rr / reduce(
                                    n, 0., plus(), LAMBDA(int i) {
                                        double product =
                                            3 * __ldg(p + i) - __ldg(p + i - 1) - __ldg(p + i + 1);
                                        q[i] = product;
                                        return __ldg(p + i) * product;
                                    });
            map<4>(
                x, n, LAMBDA(int i) { return x[i] + alpha * p[i]; });
            map<4>(
                r, n, LAMBDA(int i) { return r[i] - alpha * q[i]; });
            double earlier = rr;
            rr = reduce(
                n, 0., plus(), LAMBDA(int i) { return r[i] * r[i]; });
            double beta = rr / earlier;
            map<4>(
                p, n, LAMBDA(int i) { return r[i] + beta * p[i]; });
        }
    }
    result(digest(x, n));
}

static void maxwell(int n)
{
    int side = n + 2, count = side * side;
    double *start = make<double>(count, 1), *ez = make<double>(count), *hx = make<double>(count),
           *hy = make<double>(count);
    while (again()) {
        each(
            count, LAMBDA(int i) { ez[i] = start[i], hx[i] = hy[i] = 0; });
        for (int step = 0; step < 10; step++) {
            plane(
                n, n + 1, LAMBDA(int i, int j) {
                    int e = i + 1 + side * j;
                    hx[e] -= 0.5 * (ez[e + side] - ez[e]);
                });
            plane(
                n + 1, n, LAMBDA(int i, int j) {
                    int e = i + side * (j + 1);
                    hy[e] += 0.5 * (ez[e + 1] - ez[e]);
                });
            plane(
                n, n, LAMBDA(int i, int j) {
                    int e = i + 1 + side * (j + 1);
                    ez[e] += 0.5 * (hy[e] - hy[e - 1] - hx[e] + hx[e - side]);
                });
            each(
                n, LAMBDA(int j) {
                    double *line = ez + side * (j + 1);
                    line[0] = line[n], line[n + 1] = line[1];
                });
            each(
                side,
                LAMBDA(int i) { ez[i] = ez[i + side * n], ez[i + side * (n + 1)] = ez[i + side]; });
        }
    }
    result(digest(ez, count));
}

struct level {
    int n;
    double *u, *f, *r;
};

static void smooth(level g)
{
    plane(
        g.n, g.n, LAMBDA(int i, int j) {
            int side = g.n + 2, e = i + 1 + side * (j + 1);
            g.r[e] = g.f[e] + g.u[e - 1] + g.u[e + 1] + g.u[e - side] + g.u[e + side] - 4 * g.u[e];
        });
    plane(
        g.n, g.n, LAMBDA(int i, int j) {
            int e = i + 1 + (g.n + 2) * (j + 1);
            g.u[e] += 0.2 * g.r[e];
        });
}

static void multigrid(int finest)
{
    std::vector<level> grids;
    for (int n = finest; n >= 4; n /= 2) {
        int count = (n + 2) * (n + 2);
        grids.push_back({n, make<double>(count), make<double>(count, 1), make<double>(count)});
    }
    while (again()) {
        for (size_t l = 0; l < grids.size(); l++) {
            level g = grids[l], fine = grids[l ? l - 1 : 0];
            if (l)
                plane(
                    g.n, g.n, LAMBDA(int i, int j) {
                        int side = fine.n + 2;
                        const double *r = fine.r + 2 * i + 1 + side * (2 * j + 1);
                        g.f[i + 1 + (g.n + 2) * (j + 1)] =
                            0.25 * (r[0] + r[1] + r[side] + r[side + 1]);
                    });
            each((g.n + 2) * (g.n + 2), LAMBDA(int i) { g.u[i] = 0; });
            smooth(g), smooth(g);
        }
        for (size_t l = grids.size() - 1; l > 0; l--) {
            level g = grids[l - 1], coarse = grids[l];
            plane(
                g.n, g.n, LAMBDA(int i, int j) {
                    g.u[i + 1 + (g.n + 2) * (j + 1)] +=
                        coarse.u[i / 2 + 1 + (coarse.n + 2) * (j / 2 + 1)];
                });
            smooth(g);
        }
    }
    result(digest(grids[0].u, (finest + 2) * (finest + 2)));
}

int main()
{
    run("step_walls", 64, 1000, walls);
    run("step_smoothing", 100, 2000, smoothing);
    run("step_state", 100, 4000, equation_of_state);
    run("step_runge_kutta", 10000, 16000000, runge_kutta);
    run("step_shallow_water", 100, 4000, shallow_water);
    run("step_gradient", 10000, 8000000, gradient);
    for (const char *name : {"acc_maxwell", "omp_maxwell", "stdpar_maxwell", "c_maxwell"})
        run(name, 100, 2000, maxwell);
    for (const char *name : {"acc_multigrid", "omp_multigrid", "stdpar_multigrid"})
        run(name, 128, 2048, multigrid);
}
