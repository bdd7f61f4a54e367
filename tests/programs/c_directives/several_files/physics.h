// What physics.c offers to device code.
extern double gain, *table;
extern int calls;
#pragma acc declare copyin(gain) create(table, calls)

#pragma acc routine seq
double response(int i);
