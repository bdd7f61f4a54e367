// Source locations and the messages that point at them.
#ifndef CUFC_BASE_DIAGNOSTICS_H
#define CUFC_BASE_DIAGNOSTICS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// A physical position in a user's file. Lines and byte columns count from 1; a zeroed location
// stands for the command as a whole.
typedef struct {
    const char *file;
    int line;
    uint16_t column; // only for messages, so one that does not fit does no harm
    uint16_t origin; // the macro expansion or inclusion that this text came through, or 0
} Location;

typedef struct {
    const char *macro; // NULL for an included file
    Location at;       // the macro's definition, or the include line
} Origin;

// For a Location; 0 once there are too many, whose notes are then left out.
uint16_t origin_number(Origin origin);

// Each prints `file:line:column: severity: cause`, the source line, a caret and the origins.
void error_at(Location at, const char *format, ...) G_GNUC_PRINTF(2, 3);
void warning_at(Location at, const char *format, ...) G_GNUC_PRINTF(2, 3);
void note_at(Location at, const char *format, ...) G_GNUC_PRINTF(2, 3);

// A warning that -Werror leaves as it is: one about a flag, or one that a compiler has judged.
void mild_warning_at(Location at, const char *format, ...) G_GNUC_PRINTF(2, 3);

// One line that says what a construct became; printed only under -Minfo.
void info_at(Location at, const char *format, ...) G_GNUC_PRINTF(2, 3);

int error_count(void);

// For work that may fail with no harm done. Between these two, nothing is printed and no error
// counts afterwards. The second returns the cause of the first error, or NULL.
typedef struct Diversion {
    struct Diversion *outer;
    int errors;
    const char *cause;
} Diversion;

void diagnostics_divert(Diversion *diversion);
const char *diagnostics_restore(const Diversion *diversion);

typedef struct {
    bool info;                // -Minfo
    bool no_warnings;         // -w
    bool warnings_are_errors; // -Werror
    bool silent;              // count errors but print nothing
} DiagnosticOptions;

// Names the file that messages without a location are about. NULL is the command as a whole.
void diagnostics_set_subject(const char *path);

// Also sets the error count back to zero.
void diagnostics_configure(DiagnosticOptions options);

#endif
