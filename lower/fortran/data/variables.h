// Binds Fortran's variables to operands. A variable is declared when it is first used, at the top
// of its scope, after whatever its bounds need.
#ifndef CUFC_LOWER_FORTRAN_DATA_VARIABLES_H
#define CUFC_LOWER_FORTRAN_DATA_VARIABLES_H

#include "lower/fortran/expressions/operand.h"

Operand *variable_operand(Routine *r, const Symbol *symbol);

// Returns the binding that it replaces. NULL removes one.
Operand *bind_symbol(Routine *r, const Symbol *symbol, Operand *operand);

// Declares, and binds, a new scalar or a new scratch array of the symbol's name and type.
Operand *declare_scalar(Routine *r, const Symbol *symbol);
Operand *declare_array(Routine *r, const Symbol *symbol, const IrDimension *bounds);

// A new pointer or allocatable of its name and type, with no target. It is not bound.
Operand *pointer_operand(Routine *r, const Symbol *symbol);

void give_default_value(Routine *r, Operand *object);

// Refuses a rank or a length that the variable cannot have in that storage.
void check_variable(Routine *r, const Symbol *symbol, IrStorage storage);

// Declares the variables of a scope whose declarations have effects even if they are not used.
void declare_scope(Routine *r, const Scope *scope);

// Evaluates the declared bounds. Those that are assumed or deferred have no extent.
IrDimension *declared_bounds(Routine *r, const Symbol *symbol);

// Gives a variable the symbol's name, type and attributes.
IrVariable *variable_for(Routine *r, const Symbol *symbol, IrStorage storage);

// Declares the variable, unless it is a scalar that needs no declaration, and makes its operand.
Operand *stored_operand(Routine *r, Type type, IrVariable *variable);

// ---- saved.c ----

// Whether a saved local may be read before the call has assigned it.
bool carries_value(Routine *r, const Symbol *symbol);
// Its one place on the device.
Operand *static_operand(Routine *r, const Symbol *symbol);

// ---- equivalence.c ----

// Binds every variable that shares storage with the symbol.
Operand *equivalenced_operand(Routine *r, const Symbol *symbol);

// The variable, at an address that others may share. `is_mixed` says that their types may differ.
Operand *overlay(Routine *r, const Symbol *symbol, IrExpr *address, bool is_mixed);

// ---- common.c ----

Operand *common_operand(Routine *r, const Symbol *symbol);
const char *common_exporter_name(const Symbol *member);

// ---- inputs.c: data that the launcher passes ----

typedef struct {
    const char *name;
    const Symbol *symbol; // the variable or component that declares it
    IrSource source;
    bool by_value;
} Import;

// An input, or for an array a view of inputs, which is not yet declared.
IrVariable *import_variable(Routine *r, const Import *import);
IrDimension *imported_bounds(const Import *import);

// Zero for an optional scalar that is absent.
IrExpr *presence_input(const Import *import);

Operand *module_data_operand(Routine *r, const Symbol *symbol);
Operand *kernel_dummy_operand(Routine *r, const Symbol *dummy);

// The one input that a CUDA C kernel would take for the dummy.
IrVariable *kernel_parameter(Routine *r, const Symbol *dummy);

#endif
