// Where the user's data really lives once the CUDA attributes are gone.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_DATA_STORAGE_H
#define CUFC_CODEGEN_HOST_FORTRAN_DATA_STORAGE_H

#include "codegen/host_fortran/patcher.h"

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

// The runtime's name for the memory that data of this space and type is given, or NULL for the
// ordinary heap.
const char *runtime_space(MemorySpace space, Type type);

// Whether it is declared to be in device or constant memory.
bool on_device(const Patcher *patcher, const Value *value);

// Whether it is managed by its own declaration, and not through -gpu=managed.
bool is_declared_managed(const Value *value);

// Whether a dummy must do without the contiguous attribute, for which gfortran would copy its
// actual argument on the host. Accepts NULL.
bool loses_contiguous(const Patcher *patcher, const Symbol *symbol);

// Whether the runtime can read or write it where it lies.
bool is_in_place(const Value *value);

// The name at the start of a designator, or NULL.
Value *root_of(Value *value);

// The static device variable of which a designator is part, or NULL.
Value *shadow_of(const Patcher *patcher, Value *value);

// The array `a(:)` of `a(:)%x`, `a(:)%re` or `a(:)(1:2)`; NULL for any other value. gfortran
// passes such parts of arrays only as copies.
Value *array_of_parts(Value *value);

// A type as in a declaration in `scope`. Reports a derived type that cannot be named there.
const char *type_text(Patcher *patcher, Scope *scope, Type type, Location at);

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

#endif
