// Bad memory accesses: a kernel's fails its launch, and the host's to guarded memory stops the
// program with an explanation. Any other goes to the handler that was there before.
#ifndef CUFC_CPU_MEMORY_FAULTS_H
#define CUFC_CPU_MEMORY_FAULTS_H

// Prepares the process and the calling thread. Cheap when repeated.
void cufc_cpu_catch_faults(void);

#endif
