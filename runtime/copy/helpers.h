// A few threads that help with large copies in host memory, which one core cannot do at the speed
// of the bus. They start at the first such copy, sleep between copies, and never call CUDA.
#ifndef CUFC_COPY_HELPERS_H
#define CUFC_COPY_HELPERS_H

enum { CUFC_MOST_HELPERS = 7 };

// How many there are, or will be: one fewer than the cores that this process may use.
int cufc_helper_count(void);

// Calls work(context, part) for each part below `parts`, in any order, and waits for them all.
void cufc_share_work(void (*work)(void *context, int part), void *context, int parts);

#endif
