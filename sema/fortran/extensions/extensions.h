// The rules that detect nvfortran's extensions. Private to semantic analysis; see fixes.h.
#ifndef CUFC_SEMA_FORTRAN_EXTENSIONS_EXTENSIONS_H
#define CUFC_SEMA_FORTRAN_EXTENSIONS_EXTENSIONS_H

#include "sema/fortran/expressions/expression.h"
#include "sema/fortran/extensions/fixes.h"

// ---- conversions.c and intrinsics.c: while expressions are analysed, in host and device code ----

// Turns the value into a conversion of what it was, which shares its syntax.
void convert_in_place(const Context *context, Value *value, Type type);

// Each converts its value in place if that is needed, returns it, and accepts NULL.
Value *as_number(const Context *context, Value *value);  // a logical
Value *as_integer(const Context *context, Value *value); // a logical or a real
Value *as_truth(const Context *context, Value *value);   // an integer or a real

// Converts between logicals and numbers, as an assignment to a variable of the type would.
void convert_for_assignment(const Context *context, Value *value, Type type);

// For an operator that has no standard meaning. Returns the call that it stands for; or NULL, after
// converting any operands that mix logicals and numbers. `right` may be NULL.
Value *extend_operation(const Context *context, const Expr *expr, Value *left, Value *right);

// Whether gfortran may know a meaning of the operator or generic name that cufc does not.
bool may_mean_more(const Context *context, const char *name);

// The call of an intrinsic that the user did not write. `second` may be NULL.
Value *implied_call(const Context *context, const char *name, Value *first, Value *second);
Value *implied_integer(int integer, Location at);

// Converts the arguments of an intrinsic that is called by `name`, before they are checked.
void extend_arguments(const Context *context, const char *name, Value *call);

// Likewise once the call has its type.
void extend_intrinsic(const Context *context, const char *name, Value *call);

// Whether gfortran has this name for an intrinsic.
bool gfortran_has_name(const char *name);

// A kernel that a launch names, and that an `only` list has left out; or NULL.
Symbol *find_unlisted_kernel(const Call *call);

// Declares the variable of a loop if only a module's array constructor has, implicitly.
void declare_module_index(const Context *context, const Expr *variable);

// Whether it is `name = dim3(...)`, among the declarations of host code.
bool is_early_assignment(const Scope *scope, const StmtList *body, int position);

// 1 if the condition is on_device(), -1 if it is the opposite, and otherwise 0. Accepts NULL.
int device_side_of(const Expr *condition);

// ---- review.c: once the file is analysed ----

typedef struct {
    Context context; // of the statement
    Unit *unit;
    GHashTable *noted;   // whatever must be dealt with only once in the file
    GHashTable *defined; // dummies that are defined, and pure procedures that are not pure
    GHashTable *foreign; // the modules without a summary that have been read, by name
    GHashTable *formats; // the unit's, by label
} Review;

void review_extensions(const Program *program);

void fix(const Review *review, FixKind kind, const Stmt *stmt, const char *text);
void fix_span(const Review *review, const Stmt *stmt, Span span, const char *text);

// Of the statement under review.
void fix_expr(const Review *review, const Expr *expr, const char *text);

// Takes an item out of a list with commas. `kept_end` is where the item before it ends, or 0 if no
// earlier one stays; `next` is NULL for the last.
void fix_remove_item(const Review *review, Span item, int kept_end, const Span *next);

// NULL unless the user gives gfortran the flag. For a name that ends in `=`, its last value.
const char *flag_value(const Context *context, const char *name);

// The value as the user wrote it, without the conversions round it; or NULL.
Value *unconverted(const Expr *expr);

// ---- The rules, by file ----

bool has_sure_length(const Value *string);
void review_constant(const Review *review, const Expr *expr);
void review_data(const Review *review);
void review_type_spec(const Review *review, const TypeSpec *type);

void review_use(const Review *review);
void review_unlisted_kernel(const Review *review, const Expr *callee, const Symbol *kernel);
void review_ambiguity(const Review *review, const Expr *expr);
void note_module(const Review *review, Scope *module);

// Whether one of the scope's own use statements provides the name.
bool is_use_associated(Scope *scope, const char *name);

bool is_module_name(const Scope *scope, const char *name); // of one that the file has used
void review_unit_name(const Review *review);
void review_common_names(const Review *review);

// Whether an expression in the unit, or in one that it contains, has the name.
bool is_in_expression(const Unit *unit, const char *name);

// A function reference or a call statement. `call` may be unresolved.
void review_call(const Review *review, const Expr *callee, ArgumentList arguments, Value *call);
void review_bare_function(const Review *review, const Expr *value);

// Notes what the statement itself, or the call, defines and whether it can be pure.
void review_statement_effects(const Review *review);
void review_call_effects(const Review *review, const Value *call);
void review_short_circuit(const Review *review, const Expr *operation);
void review_foreign_call(const Review *review, const Symbol *callee, ArgumentList arguments);

// These two need the effects of the unit and of all that it contains.
// Whether the procedure uses elements of the dummy's allocatable components, and cannot have
// allocated them. With intent(out), that is sure to fail.
bool needs_components_kept(const Unit *unit, const Symbol *dummy);
void review_purity(const Review *review);
void review_specifications(Review *review);

// Of `-std=f2003` and its like, or 0.
int standard_year(const Context *context);
void review_start(const Review *review);

void review_order(const Review *review);
void review_sides(const Review *review, const Stmt *branch);
void review_override_keywords(const Review *review, ArgumentList arguments, const Value *call);

void review_c_type(const Review *review);
void review_c_interface(const Review *review);

void review_format_statement(const Review *review);
void review_format(const Review *review, const Expr *format, bool converts_items);
void review_io(const Review *review, Stmt *stmt);

// `position` is where it may stand without its keyword, or -1.
const Argument *specifier_of(const Stmt *stmt, const char *keyword, int position);

#endif
