// Resource limits, and the report of a crash.
#include "driver/faults.h"

#include "driver/tools/workspace.h"

#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static const char CAUSE[] = "error: internal error in cufc; please report it with this source";

// Written beforehand, since a signal handler may not format text.
static char report[4096];

static void report_crash(int number G_GNUC_UNUSED)
{
    if (write(STDERR_FILENO, report, strlen(report)) >= 0)
        workspace_close();
    _exit(EXIT_FAILURE);
}

void faults_prepare(void)
{
    static const int CRASHES[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
    static char stack[1 << 16];
    snprintf(report, sizeof report, "cufc: %s\n", CAUSE);
    // A sanitizer's own report says more.
    struct sigaction present, action = {.sa_handler = report_crash, .sa_flags = SA_ONSTACK};
    if (sigaction(SIGSEGV, NULL, &present) == 0 && present.sa_handler == SIG_DFL) {
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
        for (size_t i = 0; i < G_N_ELEMENTS(CRASHES); i++)
            sigaction(CRASHES[i], &action, NULL);
    }
    // Trees are walked by recursion, and the deepest that the parser accepts needs this much.
    const rlim_t needed = (rlim_t)96 << 20;
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < needed) {
        limit.rlim_cur = MIN(needed, limit.rlim_max);
        setrlimit(RLIMIT_STACK, &limit);
    }
    signal(SIGXFSZ, SIG_IGN); // a file that grows too large is then an ordinary write error
}

void faults_blame(const char *path)
{
    snprintf(report, sizeof report, "%.3000s:1:1: %s\n", path, CAUSE);
}
