// For a test in C with many checks: each that fails is printed, and the test goes on to the others.
#include <stdio.h>

static int failures;

#define CHECK(condition) ((condition) || (printf("wrong: %s\n", #condition), failures++))

static int conclude(void)
{
    puts(failures ? "some checks failed" : "PASSED");
    return failures != 0;
}
