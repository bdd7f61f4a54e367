// A list of any length may be built on the stack of a recursion, beside variable-length arrays.
#include <stdio.h>

typedef struct Link {
    const struct Link *previous;
    const int *value;
} Link;

#pragma cuf device
static long build(const Link *previous, int left, int width)
{
    int row[width];
    row[width - 1] = left;
    Link here = {previous, left % 2 ? &left : &row[width - 1]};
    if (left > 0)
        return build(&here, left - 1, width) + (here.previous != previous);
    long total = 0;
    for (const Link *link = &here; link; link = link->previous)
        total += *link->value;
    return total;
}

int main(void)
{
    int depths[] = {3, 20000, 700}, widths[] = {5000, 3, 40};
    long totals[3];
#pragma cuf kernel do copyin(depths, widths) copyout(totals)
    for (int i = 0; i < 3; i++)
        totals[i] = build(NULL, depths[i], widths[i]);
    for (int i = 0; i < 3; i++)
        if (totals[i] != depths[i] * (depths[i] + 1L) / 2)
            return 1;
    puts("PASSED");
}
