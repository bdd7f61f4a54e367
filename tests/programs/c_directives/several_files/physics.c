// A routine and the variables that it uses.
#include "physics.h"

double gain = 2, *table;
int calls;

static double scaled(double x)
{
    return gain * x;
}

double response(int i)
{
#pragma acc atomic
    calls++;
    return scaled(table[i]);
}
