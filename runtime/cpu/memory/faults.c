// The handler of segmentation faults.
#include "cpu/memory/faults.h"

#include "check/callers.h"
#include "check/names.h"
#include "cpu/errors.h"
#include "cpu/kernels/worker.h"
#include "cpu/memory/guard.h"
#include "cpu/memory/regions.h"

#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { HANDLER_STACK_BYTES = 256 * 1024 };

static struct sigaction earlier_actions[2]; // for SIGSEGV and SIGBUS
static pthread_key_t stack_owner;

// Prints the call stack with files and lines, in a program that has gfortran's library.
__attribute__((weak)) void gfortran_backtrace(void) __asm__("_gfortran_backtrace");

static void stop_host_access(const char *address, const cufc_cpu_region *region)
{
    const char *site = cufc_site_of(cufc_caller_now()), *name = cufc_name_of(address);
    fflush(stdout);
    fprintf(
        stderr,
        "%s: error: host code touched device memory (byte %td of %s%s%s %zu bytes), which would "
        "crash beside a GPU\n"
        "cufc: note: copy the data to the host first, or declare it managed\n",
        site ? site : "cufc", address - region->start, name ? "'" : "an allocation of",
        name ? name : "", name ? "', which has" : "", region->bytes);
    if (gfortran_backtrace && !site)
        gfortran_backtrace();
    exit(1);
}

static void on_fault(int signal, siginfo_t *fault, void *context)
{
    // Guarded regions start on a page, and own all of their last.
    const char *address = fault->si_addr;
    cufc_cpu_region region = cufc_cpu_find_region(address - (uintptr_t)address % CUFC_CPU_PAGE);
    bool is_guarded = region.type == cudaMemoryTypeDevice && cufc_cpu_guarded();
    if (is_guarded && cufc_cpu_open_region(&region))
        return;
    if (cufc_cpu_current_worker)
        cufc_cpu_fail(cudaErrorIllegalAddress,
                      "accessed an invalid address or overflowed its stack");
    if (is_guarded)
        stop_host_access(address, &region);
    struct sigaction earlier_action = earlier_actions[signal == SIGBUS];
    if (earlier_action.sa_flags & SA_SIGINFO) {
        earlier_action.sa_sigaction(signal, fault, context);
    } else {
        sigaction(signal, &earlier_action, NULL);
        if (fault->si_code <= 0) // it was sent, so returning would not repeat it
            raise(signal);
    }
}

static void remove_handler_stack(void *memory)
{
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    free(memory);
}

// The handler needs a stack of its own when the fault is a stack overflow.
static void add_handler_stack(void)
{
    stack_t stack;
    if (sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE))
        return;
    stack = (stack_t){.ss_sp = malloc(HANDLER_STACK_BYTES), .ss_size = HANDLER_STACK_BYTES};
    if (stack.ss_sp)
        sigaltstack(&stack, NULL);
    pthread_setspecific(stack_owner, stack.ss_sp);
}

static void install_handler(void)
{
    // The handler jumps out of a kernel, so the signal must not stay blocked.
    struct sigaction action = {.sa_sigaction = on_fault,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    pthread_key_create(&stack_owner, remove_handler_stack);
    sigaction(SIGSEGV, &action, &earlier_actions[0]);
    sigaction(SIGBUS, &action, &earlier_actions[1]); // a wild address, in some registers
}

void cufc_cpu_catch_faults(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Thread_local bool prepared;
    if (prepared)
        return;
    prepared = true;
    pthread_once(&once, install_handler);
    add_handler_stack();
}
