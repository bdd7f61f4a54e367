// The analysis of expressions and calls. Private to this folder.
//
// A fault gives a VALUE_UNKNOWN. It is reported in device code, and left to the host compiler
// elsewhere. Operands of unknown type cause no further messages.
#ifndef CUFC_SEMA_FORTRAN_EXPRESSIONS_EXPRESSION_H
#define CUFC_SEMA_FORTRAN_EXPRESSIONS_EXPRESSION_H

#include "sema/fortran/analysis.h"

typedef struct {
    const char *keyword;
    Value *value;
} Actual;

typedef VEC(Actual) ActualList;

// A reference to a procedure, before it is resolved.
typedef struct {
    Context context;
    Location at;
    const char *name; // as the user knows it
    ActualList actuals;
    Value *object; // whose binding or procedure component is called
    bool wants_function;
    bool is_launch;
    bool lacks_interface; // so the procedure's definition is known only by being in this file
    bool takes_sequences; // no specific of its generic fits exactly; see fits_as_sequences()
    bool is_operation;    // a defined operator or assignment, whose object is among the actuals
} Call;

// ---- expression.c ----

// Sets `expr->info` and returns it; NULL for NULL.
Value *analyse_expr(const Context *context, Expr *expr);

// An expression that is no part of another, so that device code is checked here.
Value *analyse_outermost(const Context *context, Expr *expr);

// Analyses what a range or a launch list holds, or any other expression itself.
void analyse_parts(const Context *context, Expr *expr, ValueList *parts);

// A scalar integer constant; otherwise false, and an error in device code.
bool analyse_integer_constant(const Context *context, Expr *expr, int64_t *integer);

Value *value_new(ValueKind kind, Location at);
Value *value_unknown(Location at);

// Of unknown rank if `rank` is negative. With NULL `extents`, none of them is constant.
int64_t *value_set_shape(Value *value, int rank, const int64_t *extents);

// Gives an elemental operation the shape of its operands; false, and an error, if they differ.
bool value_conform(const Context *context, Value *value);

// Folds a value whose children are complete, and returns it.
Value *value_finish(const Context *context, Value *value);

// Reports in device code only. Returns an unknown value.
Value *complain(const Context *context, Location at, const char *format, ...) G_GNUC_PRINTF(3, 4);

// Complains unless it is a scalar of the class, or unknown. `what` starts the sentence.
bool expect_scalar(const Context *context, const Value *value, TypeClass class, const char *what);

// Why the shapes do not match, or NULL if they may. A scalar matches anything.
const char *shape_mismatch(const Value *left, const Value *right);

// Whether intrinsic assignment converts one type to the other, or might.
bool is_assignable(Type target, Type source);

// "real(8)" or "a rank-2 real(8) array".
const char *describe_type(Type type, int rank);

// The user's text, in quotes.
const char *quote(const Value *value);

// ---- literal.c ----

Value *analyse_literal(const Context *context, Expr *expr);
Value *analyse_complex_literal(const Context *context, Expr *expr);

// Gives a BOZ literal the type that its place asks for. Leaves other values alone.
void adapt_boz(Value *value, Type type);

// The kind that an expression selects for a class, or 0.
int kind_from_value(const Context *context, TypeClass class, Value *value);
bool kind_exists(TypeClass class, int64_t kind);

// ---- operator.c ----

Value *analyse_operation(const Context *context, Expr *expr);

// The call that a defined operator or assignment makes, or NULL if none fits.
Value *resolve_defined_operation(const Context *context, const char *name, Location at, Value *left,
                                 Value *right);

// Likewise where Fortran has a meaning of its own, which only device dummies can override.
Value *resolve_device_operation(const Context *context, const char *name, Location at, Value *left,
                                Value *right);

// ---- designator.c ----

Value *analyse_name(const Context *context, Expr *expr);
Value *analyse_apply(const Context *context, Expr *expr);
Value *select_component(const Context *context, Value *base, const char *name);
Value *value_of_symbol(const Context *context, Symbol *symbol, Location at);

// Makes sure that a name which device code assigns is not taken for one from an opaque module.
void declare_if_implicit(const Context *context, const Expr *target);

// A loop index without a type, that no name leads to.
Symbol *index_new(Scope *scope, const char *name, Location at);

// A loop index in a scope of its own, of the type that the name has outside unless one is given.
Symbol *declare_index(const Context *context, Scope *scope, Expr *variable, const TypeSpec *type);

// ---- constructor.c ----

Value *analyse_array(const Context *context, Expr *expr);

// The index is a variable of the scope in input and output lists, and local to the loop elsewhere.
Value *analyse_implied_do(const Context *context, Expr *expr, bool has_local_index);
Value *construct_structure(const Call *call, DerivedType *type);

// ---- call.c ----

ActualList analyse_actuals(const Context *context, const ArgumentList *arguments);

// Resolves a call of the EXPR_NAME or EXPR_COMPONENT `callee`.
Value *resolve_call(Call *call, Expr *callee);

// The procedure of a binding, or a procedure component itself.
Symbol *bound_procedure(Symbol *member);

// Lists a procedure that the context names in Program.c_kernels, if it belongs there.
void note_kernel(const Context *context, Symbol *procedure);

// An unknown value that keeps the call's actuals.
Value *unknown_call(const Call *call);

// ---- argument.c ----

// One procedure that a call may mean.
typedef struct {
    Symbol *procedure;
    Symbol *binding;    // through which it is reached, or NULL
    ValueList operands; // in the order of its dummies
} Candidate;

typedef struct {
    const char *cause; // NULL when there is none
    Location at;
} Mismatch;

// Fills in the operands.
Mismatch associate_actuals(const Call *call, Candidate *candidate);

// The first operand whose type, kind or rank is wrong, or -1. A generic's specifics must match
// exactly, without sequence association.
int first_type_mismatch(const Candidate *candidate, bool exactly);

// Whether its operands match but for those of assumed-size vectors, which take any array's
// elements.
bool fits_as_sequences(const Candidate *candidate);

// Whether the standard lets it be the actual of an array of explicit shape or assumed size.
bool starts_a_sequence(const Value *actual);

// How far the actual's memory is from what the dummy asks for; NO_MATCH if it will not do.
enum { NO_MATCH = 100 };
int space_distance(const Call *call, const Symbol *procedure, const Symbol *dummy,
                   const Value *actual);

// Whether code in the call's context can call the procedure.
bool is_callable(const Call *call, const Symbol *procedure);

// Checks the call and builds its value.
Value *call_candidate(const Call *call, Candidate *candidate);

// ---- generic.c ----

// The call of the best specific; an unknown value if unknown types leave it open; or NULL. With
// `last_resort`, a specific that fits but for memory attributes is taken, to report why not.
Value *resolve_generic(const Call *call, Symbol *generic, bool last_resort);

// ---- intrinsic_call.c ----

// Whether the actuals suit the intrinsic of that name.
bool fits_intrinsic(const Call *call, const char *name);
Value *call_intrinsic(const Call *call, const char *name);

// A call of int, real, cmplx or logical.
Value *value_converted(const Context *context, Value *value, Type type);

// ---- intrinsic_shape.c ----

// False, and an error, where the arguments' shapes do not fit together.
bool shape_intrinsic(const Context *context, Value *call);

// ---- check/constants.c ----

// Looks at one node of device code that has no constant value.
void check_constant_operands(const Context *context, const Value *value);

// ---- check/usage.c: for device code, and for the arguments of launches ----

void check_counter(const Context *context, const Value *target); // in host code too
void check_definable(const Context *context, const Value *target);
void check_pointer_assignment(const Value *pointer, const Value *target, bool remaps);
void check_allocation_object(const Stmt *stmt, const Value *object);

// `name` is the one by which the procedure is called.
void check_actual_arguments(const char *name, const Value *call);
void check_intrinsic_arguments(const Value *call);
bool has_assumed_size(const Value *value); // and is the whole array
void check_section(const Value *section);
void check_masked_assignment(const Stmt *stmt, const Value *target);
void check_cases_differ(const Stmt *select);

#endif
