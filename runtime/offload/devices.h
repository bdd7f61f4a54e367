// Which device directives use. OpenACC, OpenMP and CUDA share one choice in each thread, and a
// thread that has made none follows the program's first thread.
#ifndef CUFC_OFFLOAD_DEVICES_H
#define CUFC_OFFLOAD_DEVICES_H

#include <stdbool.h>

// By OMP_TARGET_OFFLOAD, so OpenMP knows only the host.
extern bool cufc_acc_openmp_is_disabled;

// 0 on a machine without any.
int cufc_acc_gpu_count(void);

// The GPU that a directive's device number, or CUFC_ACC_DEFAULT_DEVICE, means; -1 for the host.
int cufc_acc_gpu_for(const char *site, int number, bool is_openmp);

// The same for an OpenACC routine.
int cufc_acc_default_gpu(void);

// Makes that the default for the directives of one language, or with a GPU, of both.
void cufc_acc_choose(int gpu, bool is_openmp);

// Makes it current for CUDA, and returns the one that was.
int cufc_acc_switch_to(int gpu);

#endif
