// What host code has to do about CUDA data: where it lives, how it reaches a dummy, and what of
// that has no translation. Code generation follows these answers.
#ifndef CUFC_SEMA_FORTRAN_HOST_HOST_H
#define CUFC_SEMA_FORTRAN_HOST_HOST_H

#include "sema/fortran/sema.h"

// ---- storage.c ----

typedef enum {
    STORAGE_DIRECT, // the name has the data's address: host data, dummies, allocatables, pointers
    STORAGE_LOCAL,  // likewise, by being made allocatable and allocated on entry
    // The variable is only a shadow, whose address keys the real data in the runtime.
    STORAGE_DEVICE_STATIC,
    STORAGE_MANAGED_STATIC,
} Storage;

Storage storage_of(const Symbol *symbol);

// Whether gfortran's own code must be able to touch objects of the type, to initialise, finalise
// or follow them. Such objects go to managed memory even if they are declared device.
bool type_needs_host_access(Type type);

// Whether it is managed by its own declaration, and not through -gpu=managed.
bool is_declared_managed(const Value *value);

// Whether the runtime can read or write it where it lies.
bool is_in_place(const Value *value);

// The array `a(:)` of `a(:)%x`, `a(:)%re` or `a(:)(1:2)`; NULL for any other value. gfortran
// passes such parts of arrays only as copies.
Value *array_of_parts(Value *value);

// Whether it is a variable or a result that is declared to be in device or constant memory.
bool value_on_device(const Value *value);

// Whether the host needs a copy to read it: it is on the device, and not kept in managed memory.
bool is_out_of_reach(const Value *value);

// Of a whole variable or component.
bool has_deferred_length(const Value *variable);

// The variable or component with which a designator enters device memory for the last time.
Value *staged_whole(Value *value);

// Whether an intrinsic assignment is a copy of bytes that the runtime must make.
bool is_transfer(const Value *target, const Value *source);

// Whether it is such parts, and their distance is a multiple of their size.
bool parts_have_strides(Value *value);

// Whether host code reaches a static variable's data through a pointer. A Cray pointee is faster,
// but cannot be a target or stand in an OpenMP clause.
bool is_reached_by_pointer(const Symbol *variable);

// The name by which a scope knows a derived type, or NULL.
const char *type_local_name(Scope *scope, const DerivedType *type);

// The variables of a namelist group.
SymbolList namelist_members(const Symbol *namelist);

// ---- automatic.c ----

typedef enum { DEVICE_USE_NONE, DEVICE_USE_POSSIBLE, DEVICE_USE_CERTAIN } DeviceUse;

// Whether it is an automatic array that the loops of -stdpar use. Those are in managed memory, and
// so are large ones that a call may hand to such a loop.
DeviceUse device_use_of_automatic(const Symbol *symbol);

// ---- passing.c ----

// How host code gets an actual argument to its dummy.
typedef enum {
    ACTUAL_ADDRESS, // as it is
    ACTUAL_PROCEDURE,
    ACTUAL_OBJECT,    // a variable that is assigned a temporary object
    ACTUAL_ON_DEVICE, // a copy of an expression in the dummy's memory
    ACTUAL_PACKED,    // a contiguous copy in its own memory, if its elements are not adjacent
    // The rest need a dummy.
    ACTUAL_VALUE,         // the host reads it
    ACTUAL_CONVERTED,     // likewise, and gives it the dummy's type
    ACTUAL_DEFINABLE,     // a copy of an expression that the procedure may change
    ACTUAL_ON_HOST,       // a host copy of device data, which is then copied back
    ACTUAL_REINTERPRETED, // its memory, with the dummy's type and rank
} ActualPassing;

// `dummy` and `procedure` are NULL where they are not known.
ActualPassing actual_passing(const Scope *scope, Value *actual, const Symbol *dummy,
                             const Symbol *procedure);

// For a type-bound call: whether that is its object, and whether it needs a variable on the host.
bool is_passed_object(const Value *call, const Value *actual);
bool needs_copy_of_object(const Scope *scope, const Value *call, int position);

// The dummy for one operand of a call, or NULL.
const Symbol *dummy_of_operand(const Value *call, int position);

// Whether it is one of cudafor's. Accepts NULL.
bool is_runtime_procedure(const Symbol *procedure);

// Whether an array dummy receives only the address of its first element.
bool is_sequence(const Symbol *dummy);

// Whether `ignore_tkr` on a dummy becomes gfortran's NO_ARG_CHECK, which only an interface body can
// have. Otherwise each call converts its actual argument.
bool is_unchecked(const Symbol *dummy, const Symbol *procedure);

// Whether a dummy must do without the contiguous attribute, for which gfortran would copy its
// actual argument on the host. Accepts NULL.
bool loses_contiguous(const Symbol *symbol);

// Whether it is an interface body for a C function.
bool is_c_interface(const Symbol *procedure);

// Whether such a function gets addresses, as from nvfortran, and not the standard's descriptors.
bool wants_addresses(const Symbol *procedure);

// Whether an assumed-shape dummy is declared assumed-size instead.
bool takes_bare_address(const Symbol *dummy, const Symbol *procedure);

// Whether an interface body says assumed-shape where the definition, in this file, takes an
// address.
bool is_defined_as_sequence(const Symbol *dummy, const Symbol *procedure);

// Whether an actual is known to have fewer elements than its dummy, which gfortran refuses.
bool is_too_short(const Value *actual, const Symbol *dummy);

// ---- objects.c ----

// Whether copying an object of the type allocates components outside ordinary memory.
bool owns_cuda_components(Type type);

// Whether it might, once dynamic types are known.
bool may_own_cuda_components(Type type);

// Whether -gpu=managed applies to any of its allocatable components.
bool has_implicitly_managed_component(Type type);

// Whether it is such an object that gfortran would build in a temporary without a name.
bool is_temporary_object(const Value *value);

// Whether a copy of it has components that the runtime can find only by their layout.
bool copy_needs_layout(Value *source);

// Whether the procedure may be the defined assignment of a dummy's derived type.
bool may_be_assigned_in_copy(const Symbol *dummy, const Symbol *procedure);

typedef VEC(int64_t) ObjectLayout;

// Where a type has its allocatable components, and perhaps its pointers, at any depth. Empty if
// that is not known.
ObjectLayout object_layout(Type type, bool with_pointers);

// ---- generics.c ----

// Whether only its device dummies tell a specific from the intrinsic operation or assignment.
bool shadows_intrinsic(const Symbol *generic, const Symbol *specific);

// Whether gfortran cannot find the specific through the generic, as when another differs only in
// CUDA attributes. Accepts a NULL generic.
bool specific_is_ambiguous(const Symbol *generic, const Symbol *specific);

// Of such specifics only one stays in the generic of host code. Whether this one leaves `scope`'s.
bool specific_leaves_generic(const Symbol *generic, const Symbol *specific, const Scope *scope);

// ---- check_expressions.c, check_statements.c ----

// For a copy that cannot do without object_layout().
void check_layout_is_known(Type type, Location at);

// For an expression in a host directive that stands beside the statement.
void check_clause_operand(const Stmt *neighbour, Value *operand, bool is_location);

// Checks the host code of a unit and of those within it, once the whole file is analysed.
void check_host_code(const Unit *unit);

#endif
