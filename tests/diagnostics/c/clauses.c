// Clauses and pragmas that are wrong.
void refused(int n, double *a, const double *b, void *raw)
{
    double sum = 0;
#pragma cuf kernel do(n) kind(int) copyin(missing[0 : n])
    for (int i = 0; i < n; i++)
        a[i] = 0;
#pragma cuf kernel do <<<*, (8, 8)>>> copy(a) copyout(b[0 : n]) copyin(raw[0 : n], b[0.5 : n])
    for (int i = 0; i < n; i++)
        a[i] = 0;
#pragma cuf kernel do reduce(+ : sum) private(sum) reduce(& : a) private(b[0 : n])
    for (int i = 0; i < n; i++) {
#pragma cuf scratch(w, sum) max(0) place(registers)
        double w[n];
    }
#pragma cuf scratch(v)
    double v[n];
}

#pragma cuf device
int count;
