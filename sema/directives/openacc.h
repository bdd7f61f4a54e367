// OpenACC and OpenMP target directives, and the names that they make stand for a variable's copy on
// the device.
#ifndef CUFC_SEMA_DIRECTIVES_OPENACC_H
#define CUFC_SEMA_DIRECTIVES_OPENACC_H

#include "sema/directives/common.h"
#include "sema/fortran/expressions/expression.h"

// Sets `is_called_in_region` on the file's procedures that compute regions call, at any depth.
// With `stdpar`, do concurrent counts as a region too.
void find_implied_routines(SyntaxTree *tree, bool stdpar);

// Under -stdpar, analyses a do concurrent of host code as a region. Returns false, with a warning
// if the device cannot run it, where it is to stay on the host.
bool analyse_offloaded_loop(const Context *context, Stmt *loop);

void analyse_acc(const Context *context, Stmt *stmt);

// Refuses the OpenMP directives of a procedure for both sides that only the host would obey.
void check_host_directives(const Unit *routine);

// Whether a whole host variable or component means its copy here: in host_data, or as an array of a
// data region in a `!$cuf kernel do` loop.
bool means_device_copy(const Context *context, const Value *whole);

// Whether the actual has an address on either side, so that it can suit the dummy. That of
// host_data may go to a host dummy, and one of a data region to a device dummy.
bool can_change_sides(const Context *context, const Value *actual, const Symbol *dummy);

// Gives such an actual the memory space that the dummy expects.
void change_sides(Value *actual);

// Whether a generic should choose a specific for the device, since a data region names the actual.
bool prefers_device_copy(const Context *context, const Value *actual);

// ---- implicit.c ----

// For an OpenMP directive whose body has been analysed.
void add_implicit_clauses(Stmt *directive);

// ---- bindings.c ----

// The unit's `routine` or `declare target` directive that names `name`, or that names nothing if
// that is NULL. NULL without one.
const Stmt *routine_directive(const Unit *unit, const char *name);

// The one for a procedure, in the procedure itself or else in `host`, which may be NULL.
const Stmt *directive_for_routine(const Unit *procedure, const Unit *host);

// Whether it says that the device does not run the procedure's own body. Accepts NULL.
bool keeps_body_on_host(const Stmt *directive);

// What a call in device code means in place of a host procedure, or NULL.
Symbol *device_version(const Call *call, Symbol *procedure);

#endif
