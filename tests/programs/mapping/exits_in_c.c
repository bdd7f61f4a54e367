// A team that looks for the end of each string reads no page beyond that of its terminator.
// mapping: gpu
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { LINES = 9, WIDTH = 4096 };

int main(void)
{
    char *text = malloc(LINES * WIDTH);
    int lengths[LINES], most = INT_MAX, wrong = 0;
    for (int k = 0; k < LINES * WIDTH; k++)
        text[k] = k % WIDTH == k / WIDTH * (WIDTH - 1) / (LINES - 1) ? 0 : 'a';
#pragma cuf kernel do copyin(text [0:LINES * WIDTH]) copyout(lengths)
    for (int line = 0; line < LINES; line++) {
        int k;
        for (k = 0; k < most; k++)
            if (!text[line * WIDTH + k])
                break;
        lengths[line] = k;
    }
    for (int line = 0; line < LINES; line++)
        wrong |= lengths[line] != line * (WIDTH - 1) / (LINES - 1);
    free(text);
    puts(wrong ? "FAILED" : "PASSED");
    return wrong;
}
