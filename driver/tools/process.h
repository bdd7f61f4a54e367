// Child processes. No shell stands between cufc and a command.
#ifndef CUFC_DRIVER_TOOLS_PROCESS_H
#define CUFC_DRIVER_TOOLS_PROCESS_H

#include "base/vector.h"

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    pid_t id; // 0 if it did not start
    const char *program, *log;
} Process;

// Whether commands are printed before they run.
void process_set_verbose(bool verbose);

// Starts a command whose output, of both kinds, is collected for process_wait.
Process process_start(StringList command);

// Likewise, in another folder; NULL is the current one.
Process process_start_in(const char *folder, StringList command);

// Returns whether the command succeeded, and gives what it printed.
bool process_wait(Process process, const char **output);

// Runs a command and copies what it printed to standard error.
bool process_run(StringList command);

// The standard output of a command, or NULL if it cannot start or fails. Reports nothing.
const char *process_query(StringList command);

// Likewise, but only the first line.
const char *process_query_line(StringList command);

#endif
