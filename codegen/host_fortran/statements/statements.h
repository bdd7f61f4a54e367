// The walk over program units, and the rewrites of statements and expressions.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_STATEMENTS_STATEMENTS_H
#define CUFC_CODEGEN_HOST_FORTRAN_STATEMENTS_STATEMENTS_H

#include "codegen/host_fortran/patcher.h"

// ---- statements.c ----

void patch_unit(Patcher *patcher, Unit *unit);

// Patches statements of host code, with everything inside them.
void patch_statements(Patcher *patcher, StmtList statements);

// ---- assignment.c ----

void patch_assignment(Patcher *patcher, Stmt *stmt);
void patch_pointer_assignment(Patcher *patcher, Stmt *stmt);

// Patches the target of a pointer or the selector of an associate name.
void patch_association(Patcher *patcher, Value *selector);

// ---- order.c ----

// Patches it with `patch`. Arguments go back to the device before the statement uses the result.
void patch_function_reference(Patcher *patcher, Value *call, void (*patch)(Patcher *, Value *));

// Patches a scalar `.and.` or `.or.`, so that nothing is done for a right operand that is not
// needed. Returns false for any other value.
bool patch_short_circuit(Patcher *patcher, Value *operation);

// Makes `end=`, `err=`, `eor=` and alternate returns pass through the layers that were added so
// far.
void divert_jumps(Patcher *patcher, const Stmt *stmt);

// ---- expressions.c ----
// Rewrites the expressions of host code, according to what the statement does with each. All
// accept NULL, and each value must be patched only once.

// The host needs its value: device data is fetched.
void patch_read(Patcher *patcher, Value *value);

// The same, even if the device could evaluate it.
void patch_read_on_host(Patcher *patcher, Value *value);

// The same for any part of a statement, ranges and lists included.
void patch_read_syntax(Patcher *patcher, Expr *expr);

// The host needs a variable of the device with its bounds: it is replaced by a host copy.
void patch_host_copy(Patcher *patcher, Value *variable);

// The host defines it: device data is replaced by a host copy, which is then copied back. The copy
// is of the whole array if the subscripts may change while the statement runs.
void patch_written(Patcher *patcher, Value *value, bool has_settled_subscripts);

// Only its address is needed. Anything but a variable is read.
void patch_address(Patcher *patcher, Value *value);

// Only its type and shape are needed. Anything but a variable is read.
void patch_inquired(Patcher *patcher, Value *value);

// Patches it as for its address, and returns it as an operand of the runtime's procedures.
const char *patch_operand(Patcher *patcher, Value *value);

// The same for a value that is already patched.
const char *operand_text(Patcher *patcher, Value *value);

// The operand for a substring of each element of `whole`, of which `part` is the first.
const char *substring_view(const Value *substring, const char *whole, const char *part);

// The first element of a patched array or section.
const char *first_element(Patcher *patcher, const Value *array);

// Whether the runtime can take it as an operand only through cufc_view.
bool needs_view(Value *value);

// `text`, of the given type, as an operand.
const char *object_operand(Type type, const char *text);

// The further arguments with which the runtime finds part of a static variable from its shadow,
// with a comma before them; "" for any other value.
const char *shadow_arguments(Patcher *patcher, Value *value);

// Evaluates a patched expression once, ahead of the statement, and returns a name for a copy.
const char *hoist_value(Patcher *patcher, Value *value);

// The same, with a copy that may be defined.
const char *hoist_variable(Patcher *patcher, Value *value);

// Reads an is_temporary_object() into a variable, whose components the runtime can then place.
void patch_temporary_object(Patcher *patcher, Value *value);

// A call that copies between two operands.
const char *copy_call(Patcher *patcher, Type type, bool to_view, const char *to, const char *from);

// Makes the statement wait for earlier work on the device.
void wait_for_device(Patcher *patcher);

// ---- elements.c ----

// Puts transfers round a loop that reads or assigns single elements. False if it is no such loop.
bool patch_element_loop(Patcher *patcher, const Stmt *stmt);

// Makes an element one of the host copy that such a loop has of it, if there is one.
bool patch_boxed_element(Patcher *patcher, Value *element);

// ---- offload.c ----

// Has the device run the statement, if it is such a one. False if the host may still have to.
bool patch_offloaded_statement(Patcher *patcher, Stmt *stmt);

// Whether the device evaluates the expression, and whether it leaves an array in its own memory.
bool is_offloaded(const Patcher *patcher, const Value *value);
bool is_left_on_device(const Patcher *patcher, const Value *value);

// Evaluates such an expression ahead of the statement, and returns a name for the result.
const char *offloaded_value(Patcher *patcher, Value *value);

// ---- intrinsics.c ----

// Patches a VALUE_INTRINSIC, which may be a subroutine's.
void patch_intrinsic(Patcher *patcher, Value *call);

// ---- io.c ----

void patch_io(Patcher *patcher, Stmt *stmt);

#endif
