// Rewrites what nvfortran accepts and gfortran does not, where no flag of gfortran's does that.
// Each function leaves standard Fortran as it is, and expects the parts below it to be patched.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_LENIENT_LENIENT_H
#define CUFC_CODEGEN_HOST_FORTRAN_LENIENT_LENIENT_H

#include "codegen/host_fortran/patcher.h"

// ---- values.c ----

void forgive_value(Patcher *patcher, Value *value);

// `real*8` may stand outside a declaration. Accepts NULL.
void forgive_type_spec(Patcher *patcher, const TypeSpec *type);

// A bound or launch size may be real. Accepts NULL.
void forgive_real_number(Patcher *patcher, const Value *number);

// ---- conversions.c: between logicals and numbers ----

// Rewrites a logical or a number as one of another type, which the value then has.
void convert_in_place(Patcher *patcher, Value *value, Type type);

// A value that converts an unpatched one to the class of `type` when it is patched; or the value
// itself, if Fortran's assignment needs no help.
Value *with_conversion(Value *value, Type type);

// Spells out such a conversion, and says whether the value is one.
bool spell_conversion(Patcher *patcher, Value *value);

void forgive_operands(Patcher *patcher, Value *operation);

// These two accept NULL.
void forgive_condition(Patcher *patcher, Value *condition);
void forgive_integer(Patcher *patcher, Value *integer);

void forgive_data(Patcher *patcher, const Stmt *data);

// ---- intrinsic_calls.c ----

void forgive_intrinsic_call(Patcher *patcher, Value *call);

// ---- library.c: library routines ----

// For a reference with arguments, resolved or not.
void forgive_library_call(Patcher *patcher, Value *call);
void forgive_library_statement(Patcher *patcher, const Stmt *call);

// For a function that has only been given a type.
bool is_intrinsic_to_gfortran(const Patcher *patcher, const Symbol *function);

// The right side of an assignment may call a function by its name alone.
void forgive_bare_function(Patcher *patcher, const Expr *value);

// ---- definitions.c: intents and purity ----

// Notes a variable that the statement may define, whatever its intent. Accepts NULL.
void note_definition(Patcher *patcher, const Value *variable);

// Notes whether the statement, or the call, is one that a pure procedure cannot make.
void note_effects(Patcher *patcher, const Stmt *stmt);
void note_callee(Patcher *patcher, const Symbol *procedure);

// Call it once the unit, and all that it contains, is patched.
void forgive_impurity(Patcher *patcher, const Unit *unit);

// ---- aliases.c: definitions that gfortran must not see ----

// Gives the object's symbol for an external procedure another name, Fortran's or C's.
void rename_symbol(Patcher *patcher, const char *name, const char *symbol, bool is_fortran);

// Sends the call of an external procedure through an alias, if gfortran would refuse it.
void hide_definition(Patcher *patcher, const Value *call);

// A subroutine that is named like a module is defined under its alias.
void respell_external(Patcher *patcher, const Unit *unit);

// ---- defaults.c ----

// Each returns lines to go before the scope's first executable statement, or NULL.
const char *clear_scalars(const Patcher *patcher, const Scope *scope);
const char *declare_untyped_result(const Scope *scope);

// ---- specifications.c ----

// Call it once the unit, and all that it contains, is patched.
void forgive_specifications(Patcher *patcher, const Unit *unit);

// Removes an interface body for a procedure whose definition is at hand, and says whether it did.
bool forgive_redundant_interface(Patcher *patcher, const Unit *body);

// Adds what a heading or a declaration leaves out, or takes out what it has too much of.
void forgive_punctuation(Patcher *patcher, const Stmt *stmt);

// ---- concurrent.c ----

// gfortran 12 lacks the locality clauses of do concurrent, and index types there and in forall.
void forgive_concurrent(Patcher *patcher, const Stmt *loop);

// ---- formats.c, specifiers.c and recursive_output.c ----

void forgive_format_statement(Patcher *patcher, const Stmt *stmt);

// The format of a data transfer statement, and items of other types than it asks for.
void forgive_format(Patcher *patcher, const Stmt *stmt, ExprList items);

// The statement's format, or NULL.
const Argument *format_specifier(const Stmt *stmt);

void forgive_specifiers(Patcher *patcher, const Stmt *stmt);

// Takes the parentheses off items such as `(x, y)`, and returns the items that there are then.
// Unlike the others, call it before patching them.
ExprList ungroup_items(Patcher *patcher, const Stmt *stmt, ExprList items);

// Evaluates ahead of the statement any function in the item that prints. Likewise call it first.
void forgive_recursive_output(Patcher *patcher, const Stmt *stmt, const Expr *item);

#endif
