// Scalars that the host reads after a loop have what the serial loop would leave.
#include <stdio.h>

static int latest;

#pragma cuf device
static void note(int *place, int value)
{
    *place = value;
}

static int read_latest(void)
{
    return latest;
}

int main(void)
{
    int found = -1, rows = 0, i, j = 0;
#pragma cuf kernel do(2)
    for (i = 0; i < 40; i++)
        for (j = 29; j >= 0; j--) {
            if (i * j == 60)
                note(&found, 100 * i + j);
            latest = i + j;
        }
    int wrong = found != 3002 || read_latest() != 39 || i != 40 || j != -1;

    // What stands before an inner loop runs once, even if that loop has no trips.
    for (int width = 0; width < 3; width++) {
#pragma cuf kernel do(2)
        for (i = 0; i < 5; i++) {
            rows++;
            for (unsigned k = width; k > 0; k--)
                rows += 10;
        }
    }
    wrong |= rows != 165;
    puts(wrong ? "FAILED" : "PASSED");
    return wrong;
}
