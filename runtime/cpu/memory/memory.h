// Allocation, for the rest of the CPU back end.
#ifndef CUFC_CPU_MEMORY_MEMORY_H
#define CUFC_CPU_MEMORY_MEMORY_H

// Frees everything that was allocated or registered while the device was current.
void cufc_cpu_free_all(int device);

#endif
