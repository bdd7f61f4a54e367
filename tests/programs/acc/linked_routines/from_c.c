#pragma acc routine seq
int shifted(int i);
#pragma acc routine seq
int weighted_(const int *i);

int sum_in_c(void)
{
    int sum = 0;
#pragma acc parallel loop reduction(+ : sum)
    for (int i = 1; i <= 3; i++) {
        const int own = i;
        sum += shifted(i) + weighted_(&own);
    }
    return sum;
}
