// OpenMP's target tasks: the constructs with `nowait` or `depend`.
#ifndef CUFC_OFFLOAD_DIRECTIVES_TASKS_H
#define CUFC_OFFLOAD_DIRECTIVES_TASKS_H

#include <stdint.h>

// The queue for an OpenMP construct that is about to begin on the current device, `gpu`, or on the
// host if that is negative. It comes after the tasks that the construct depends on. `asked` is
// CUFC_ACC_NO_QUEUE or one of the queues of tasks.
//
// This is null in a program whose waits for tasks cufc's link has not redirected. There each task
// runs at once.
__attribute__((weak)) int64_t cufc_queue_of_task(const char *site, int gpu, int64_t asked);

#endif
