// Makes the object of one source.
#ifndef CUFC_DRIVER_COMPILE_H
#define CUFC_DRIVER_COMPILE_H

#include "driver/build.h"

#include <glib.h>

// Called once a source's modules exist, which may be long before its device code is compiled.
typedef void ModulesReady(void);

typedef struct {
    const Input *input;
    const char *object; // where to leave it
    const char *target; // its name for the user, though it may be only a temporary for a link
} Task;

// Does what the options ask for one source: compiles it, or stops earlier. Returns false after an
// error, which is reported.
bool compile_source(const Build *build, const Task *task, ModulesReady *modules_ready);

// Appends the text that -E prints.
void preprocess_source(const Build *build, const Input *input, GString *out);

#endif
