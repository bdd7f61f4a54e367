// A pointer with no data clause gets just the elements that its subscripts reach.
// flags: -acc -lm
#include "checks.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#define LESSER(a, b) ((a) < (b) ? (a) : (b))

// A page of ones, between two that cannot be touched.
static int *fenced_page(long bytes)
{
    char *pages = mmap(NULL, 3 * bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + bytes, bytes, PROT_READ | PROT_WRITE);
    int *page = (int *)(pages + bytes);
    for (unsigned i = 0; i < bytes / sizeof *page; i++)
        page[i] = 1;
    return page;
}

struct flexible {
    unsigned count;
    int values[];
};

// The struct has no clause, but its last member does.
static void check_flexible_member(struct flexible *f, int start)
{
    f->count = 10;
#pragma acc parallel loop copy(f->values [0:f->count])
    for (int i = start; i < f->count; i++)
        f->values[i]++;
    CHECK(f->values[9] == 2); // a negative start is no less than an unsigned count
}

static void check_endless_limit(unsigned long most)
{
    int roots[50];
#pragma acc parallel loop
    for (int i = 0; i < 50; i++) {
        roots[i] = 0;
        for (unsigned long k = 1; k < most; k++) {
            if (k * k > i)
                break;
            roots[i] = k;
        }
    }
    CHECK(roots[49] == 7);
}

static int sum_of_pair(const int *pair)
{
    return pair[0] + pair[1];
}

// The end has no copy of its own, and each iteration has its own literal.
static void check_end_pointer(void)
{
    int values[40], *begin = values + 2, *end = values + 30;
#pragma acc parallel loop copyout(begin [0:end - begin])
    for (long i = 0; i < end - begin; i++)
        begin[i] = sum_of_pair((int[]){end - (begin + i), begin + i + 1 < end});
    CHECK(values[2] == 29 && values[29] == 1);
}

int main(void)
{
    check_end_pointer();
    check_endless_limit(-1);
    const long bytes = sysconf(_SC_PAGESIZE);
    const int n = bytes / sizeof(int), *a = fenced_page(bytes);
    int *b = fenced_page(bytes);
#pragma acc parallel loop
    for (int i = 0; i < n; i++) {
        if (i > 0 && i < n - 1 && fabs(0.5 * a[i]) < 1)
            b[i] = a[i - 1] + a[i + 1];
        b[i] += a[(i + 1) % n] + a[i / 2] + a[LESSER(i + 2, n - 1)] + a[i == 0 ? n - 1 : i - 1];
        if (i == 0 || i == n - 1)
            continue;
        *(b + i) += a[i + 1] - *(a + (i - 1));
    }
    CHECK(b[0] == 5 && b[1] == 6 && b[n - 1] == 5);
    const int width = 8, height = n / width;
#pragma acc parallel loop
    for (int j = 0; j < height; j++) {
        const int *from = &a[j * width];
        int *row = b + j * width;
        for (int i = 0; i < width; i++)
            row[i] = from[i] + j;
    }
    CHECK(b[0] == 1 && b[n - 1] == height);
    int *table[] = {fenced_page(bytes), b}, **rows = table;
#pragma acc parallel loop
    for (int i = 0; i < n; i++)
        rows[0][i] += rows[1][n - 1 - i];
    CHECK(table[0][0] == 1 + height && table[0][n - 1] == 2);
    struct flexible *flexible = (struct flexible *)fenced_page(bytes);
    check_flexible_member(flexible, 0);
    check_flexible_member(flexible, -1);
    return conclude();
}
