// The tables of command-line flags, and the means to apply one.
#ifndef CUFC_DRIVER_FLAGS_FLAGS_H
#define CUFC_DRIVER_FLAGS_FLAGS_H

#include "driver/flags/options.h"

typedef enum {
    EXACT,    // -c
    PREFIX,   // -Wall, for the name "-W"
    VALUE,    // -I dir or -Idir
    EQUALS,   // -tp name or -tp=name
    OPTIONAL, // -Minfo or -Minfo=list; within a list, unroll or unroll:4
    LIST,     // any of several names between blanks, each OPTIONAL, and also with `no` before it
} FlagForm;

// The commands that get a flag as it was written.
enum { TO_FORTRAN = 1, TO_C = 2, TO_CPU_KERNELS = 4, TO_LINK = 8, TO_LINK_IN_PLACE = 16 };

// A flag does everything that its row says. Members of Options are given by their offsets, of
// which 0 stands for none.
typedef struct {
    const char *name;
    FlagForm form;
    int to;
    size_t sets, clears; // a bool
    size_t on, off;      // a Choice
    size_t stores;       // a string, which takes the value
    size_t appends;      // a StringList, which takes the value
    const char *means;   // other flags, between blanks; one that ends in `=` takes the value
    const char *nvcc;    // a flag for nvcc
    const char *refusal; // why the flag is an error
    const char *warning; // why the flag is dropped; said once, by the link
    void (*handle)(Options *options, const char *value);
} Flag;

#define OPTION(member) offsetof(Options, member)
#define NO_EFFECT .to = 0

// Each ends with a row that has no name. The first matching row counts.
extern const Flag CUFC_FLAGS[], VENDOR_FLAGS[], GNU_FLAGS[], GPU_FLAGS[];

// Applies flags and adds inputs, as if `words` (which end with NULL) were on the command line.
void flags_apply(Options *options, const char *const *words);

// Applies the items of a comma-separated list, such as that of -gpu.
void flags_apply_list(Options *options, const Flag *table, const char *flag, const char *list);

// The handler of -x.
void flags_set_language(Options *options, const char *name);

#endif
