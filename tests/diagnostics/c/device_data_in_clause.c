// flags: -cuda -mp
__managed__ int threads, hits;

void count(int n)
{
#pragma omp parallel for num_threads(threads) reduction(+ : hits) shared(threads)
    for (int i = 0; i < n; i++)
        hits += threads;
}

void hidden(int threads)
{
#pragma omp parallel num_threads(threads)
    count(1);
}
