// A misspelt clause is named.
void refused(int n, double *a)
{
#pragma cuf kernel do copyinn(a[0 : n])
    for (int i = 0; i < n; i++)
        a[i] = 0;
}
