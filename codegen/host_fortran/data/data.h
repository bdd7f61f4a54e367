// Declarations, storage and allocation of the user's data in host code.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_DATA_DATA_H
#define CUFC_CODEGEN_HOST_FORTRAN_DATA_DATA_H

#include "codegen/host_fortran/patcher.h"

// ---- storage.c ----

// The runtime's name for the memory that data of this space and type is given, or NULL for the
// ordinary heap.
const char *runtime_space(MemorySpace space, Type type);

// Whether it is declared to be in device or constant memory.
bool on_device(const Patcher *patcher, const Value *value);

// The name at the start of a designator, or NULL.
Value *root_of(Value *value);

// The static device variable of which a designator is part, or NULL.
Value *shadow_of(const Patcher *patcher, Value *value);

// A type as in a declaration in `scope`.
const char *type_text(Patcher *patcher, Scope *scope, Type type);

// Whether both are known, numeric and different.
bool needs_numeric_conversion(Type to, Type from);

// An expression converted to a numeric type.
const char *converted(Patcher *patcher, const char *expression, Type type);

// Declares an allocatable that can hold `value`.
const char *declare_allocatable_like(Patcher *patcher, const Value *value, const char *name);

// The same, followed by a statement that leaves it unallocated.
const char *declare_empty_like(Patcher *patcher, const Value *value, const char *name);

// Deallocates a local that -fno-automatic has kept from an earlier call.
const char *release_saved(const char *name);

// The parenthesised bounds with which an allocatable takes `value`, written as `text`; "" for a
// scalar.
const char *bounds_like(const Value *value, const char *text);

// The declared bounds of a variable whose shape is constant, as in "(0:9, 1:3)"; "" for a scalar.
const char *constant_bounds(const Symbol *symbol);

// "(:, :)", or "" for a scalar.
const char *deferred_shape(int rank);

// "(1, 1, last)".
const char *sequence_shape(int rank, const char *last);

// ---- overlays.c ----
// An overlay is a generated variable that lies at a given address. That of a static variable has
// the shape of its shadow and the address of its real data.

// Replaces the name of a static device variable by that of its overlay.
void redirect_to_overlay(Patcher *patcher, Value *root);

// Gives the static managed variables that a scope's statements name overlays of the same names.
// The layer must enclose all those statements.
Layer managed_overlays(Patcher *patcher, Scope *scope, StmtList body);

// Puts an overlay of any type round the statement and returns its name. Its shape is that of the
// array expression `like`, as is a length that is not constant; without one, it has an assumed
// size.
const char *add_overlay(Patcher *patcher, const char *address, Type type, int rank,
                        const char *like);

// ---- declarations.c ----

// Patches a type declaration, attribute or parameter statement.
void patch_declaration(Patcher *patcher, Stmt *stmt);

// Takes the CUDA prefixes off a procedure that stays on the host.
void patch_heading(Patcher *patcher, const Unit *unit);

// Gives an array another shape, which is in parentheses.
void redeclare_shape(Patcher *patcher, const Symbol *array, const char *shape);

// ---- entry.c ----

// Call it once `body` is patched. `terminator` is the statement that follows the body.
void patch_entry(Patcher *patcher, Scope *scope, StmtList body, const Stmt *terminator);

// ---- allocation.c ----
// Allocation in device, managed and pinned memory. gfortran does the allocating; the runtime is
// told beforehand where the memory must come from.

// `allocate (what)` in a runtime_space(), which may be NULL.
const char *allocate_in(Patcher *patcher, const char *space, const char *what, Location at);

// Bounds that are evaluated ahead of an allocation, because doing so might itself allocate.
typedef struct {
    StringList associations;
} EarlyBounds;

// The text to use for a patched bound, in lines that then go through with_early_bounds().
const char *early_bound(Patcher *patcher, EarlyBounds *early, Value *bound);
const char *with_early_bounds(const EarlyBounds *early, const char *lines);

// The runtime_space() that an allocatable or pointer is allocated in.
const char *allocation_space(const Patcher *patcher, const Value *object);

// Whether evaluating it may take memory, and so the allocation that the runtime is to redirect.
bool may_allocate(const Value *value);

// An object and its copy on the device have the same components.
bool shares_components(const Patcher *patcher, const Value *target, const Value *source);
const char *sharing_call(Patcher *patcher, const char *to, const char *from);

void patch_allocate(Patcher *patcher, Stmt *stmt);

// For deallocate and nullify.
void patch_release(Patcher *patcher, Stmt *stmt);

// Replaces the current statement, a c_f_pointer onto an allocatable, whose arguments are patched.
void adopt_memory(Patcher *patcher, const Value *address, const Value *target, const Value *shape);

// ---- objects.c ----

// With a comma before it; "" if the layout is not known.
const char *layout_argument(Type type, bool with_pointers);

// Opens a block with a variable of one component, `held`. Only in that way can the very descriptor
// of an allocatable or a pointer reach the runtime, whatever its type.
const char *declare_box(const char *box, const char *component);

// What goes round a statement that copies a patched `source` to `target`, which is written as
// `name`. It is empty where no component can need more than the heap.
Layer follow_copy(Patcher *patcher, const Value *target, const char *name, Value *source,
                  bool is_allocated_anew);

// Lines that finish a copy which gfortran has made by itself: of an object's components, and of an
// allocatable's own data.
const char *place_components(Patcher *patcher, Type type, const char *name);
const char *move_to_own_space(Patcher *patcher, const Value *variable, const char *name);

// A pointer with plain strides for patched parts_have_strides(). gfortran's own would have a span,
// for which it copies the array on the host at each call.
const char *pointer_to_parts(Patcher *patcher, Value *parts);

// What goes round the statements of a procedure, so that its dummies have their own components.
Layer own_dummies(Patcher *patcher, Scope *scope);

// ---- modules.c ----

// Adds the exporters of a module's or submodule's device data, and the digest of its summary.
void complete_module(Patcher *patcher, Unit *module);

// ---- openmp.c ----

// Call it once the unit's statements are patched.
void patch_openmp(Patcher *patcher, const Scope *scope);

#endif
