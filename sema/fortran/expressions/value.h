// Expressions and statements after semantic analysis.
//
// `Expr.info` is a Value: the expression resolved and typed, in a tree of its own. Every
// expression of an executable statement or a declaration has one, except for ranges, stars, launch
// lists (whose parts have one) and the names of things called. Conversions are left implicit.
#ifndef CUFC_SEMA_FORTRAN_EXPRESSIONS_VALUE_H
#define CUFC_SEMA_FORTRAN_EXPRESSIONS_VALUE_H

#include "sema/fortran/names/symbol.h"

typedef enum {
    VALUE_UNKNOWN, // host code only; `operands` holds whatever expressions it contains
    VALUE_LITERAL, // `constant`; a BOZ literal has taken the type that its context asks for

    // Designators. Those of parameters have a `constant` when their subscripts do.
    VALUE_SYMBOL,    // `symbol`: a whole variable or parameter
    VALUE_COMPONENT, // `symbol` of `base`; inherited ones go through each parent component
    VALUE_ELEMENT,   // `base` with `subscripts`: an element or a section
    VALUE_SUBSTRING, // `base` with one subscript, a triplet without a stride
    VALUE_PART,      // the real or, if `is_imaginary`, the imaginary part of `base`

    VALUE_PARENTHESES, // operand 0
    VALUE_UNARY,       // `op` and `operands`; always intrinsic. == and /= may compare logicals
    VALUE_BINARY,
    // `symbol` is the specific procedure or statement function. It has one operand for each dummy,
    // NULL when absent, the passed object among them; without an interface, the actuals as written.
    // Defined operators are calls too.
    VALUE_CALL,
    VALUE_INTRINSIC,  // `intrinsic`; operands as in intrinsics.def, NULL when absent
    VALUE_ARRAY,      // operands: scalars, arrays and implied dos, to be converted to `type`
    VALUE_IMPLIED_DO, // `symbol` runs over the triplet subscripts[0]; operands
    // One operand for each of DerivedType.components, with defaults filled in and the parent as a
    // structure of its own. NULL for an allocatable component that is left out.
    VALUE_STRUCTURE,
    VALUE_PROCEDURE, // `symbol` as an actual argument or in a pointer assignment; perhaps of `base`
} ValueKind;

typedef enum { SUBSCRIPT_SCALAR, SUBSCRIPT_VECTOR, SUBSCRIPT_TRIPLET } SubscriptKind;

typedef struct {
    SubscriptKind kind;
    Value *index;                  // a scalar or a vector
    Value *lower, *upper, *stride; // of a triplet; each may be NULL
} Subscript;

typedef VEC(Subscript) SubscriptList;

struct ExprInfo {
    ValueKind kind : 8;
    MemorySpace space : 8; // of a designator's data, or of a function's declared result
    Operator op : 8;
    IntrinsicId intrinsic : 10;
    bool is_imaginary : 1;
    bool is_boz : 1;
    bool is_extension : 1;    // gfortran would refuse it as written: see extensions/fixes.h
    bool chosen_by_space : 1; // another specific of `generic` fits but for memory attributes
    bool is_sequence : 1;     // an actual that only its dummy's type and rank make fit a generic
    signed int rank : 8;      // 0 for a scalar; perhaps RANK_ASSUMED, or RANK_UNKNOWN in host code
    Type type;
    const int64_t *extents; // `rank` of them, each perhaps NOT_CONSTANT
    // Its value, where that is known. Use it in preference to the tree: it may need nothing that
    // the tree names, as with kind(x) or size(a).
    const Constant *constant;
    Expr *syntax; // NULL for what the user did not write, such as a parent component
    Location at;

    Symbol *symbol;
    Value *base; // of a call: the object whose binding or procedure component is called
    union {      // values take a third of the translator's memory, and no call has subscripts
        SubscriptList subscripts;
        struct Resolution *resolution; // see value_generic() and value_binding()
    };
    ValueList operands;
};

// Of a call: the generic that was resolved to `symbol`, or NULL.
Symbol *value_generic(const Value *value);
// The specific binding or procedure component that is called, or NULL.
Symbol *value_binding(const Value *value);
void value_resolve(Value *call, Symbol *generic, Symbol *binding);

// Where a statement runs.
typedef enum {
    CODE_HOST,
    CODE_DEVICE, // in a kernel or a procedure that may run on the device
    CODE_LOOP,   // in a `!$cuf kernel do` loop; the bounds of the mapped loops are host code
    CODE_ACC,    // in an OpenACC compute region, where host data may be used
} CodeContext;

// Every statement in a body or a list of branches has one.
//
// In `allocate (a(n))` and `p(1:n) => t`, the Value of `a(n)` is that of `a`, and the bounds have
// their own. The names in clauses of directives have Values too.
struct StmtInfo {
    Scope *scope; // of its own expressions
    Scope *inner; // that it opens: block, associate, a branch of select type or rank, forall...
    CodeContext context;
    Value *call;                // of a call statement or a defined assignment
    bool is_statement_function; // an assignment that defines one; its expressions have no Values
    bool changes_counter;       // of a do loop of device code: its body assigns its variable
    bool is_offloaded;          // a do concurrent that -stdpar offers to the device
    bool is_host_atomic;        // an assignment under OpenMP's atomic, for a variable of the host
    int depth;                  // of a kernel do: the number of mapped loops
    int regions_left;           // of a jump: the data regions that it leaves
    Symbol *symbol;             // the procedure of an entry statement, or the type being defined
};

// Whether it is a scalar integer constant, which is then stored. Accepts NULL.
bool value_integer(const Value *value, int64_t *integer);

bool value_is_designator(const Value *value);

// A designator of something other than a parameter.
bool value_is_variable(const Value *value);

// The name that a designator starts with, or NULL: `a` in `a(i)%b(j)`.
Symbol *value_root(const Value *value);

// The variable or component that a designator ends with, or NULL: `b` in `a(i)%b(j)`.
Symbol *value_last_symbol(const Value *value);

// Whether it is all of a variable or component that has the attribute, such as ATTR_POINTER.
bool value_has(const Value *value, AttrKind attribute);

// Whether it is part of a target, or is reached through a pointer.
bool value_is_target(const Value *value);

// An array without subscripts of its own, which keeps its declared bounds.
bool value_is_whole_array(const Value *value);

// Whether its elements are sure to be adjacent. True of scalars and of the results of operations.
bool value_is_contiguous(const Value *value);

bool value_has_vector_subscript(const Value *value);

// The number of elements, or NOT_CONSTANT.
int64_t value_size(const Value *value);

// An intrinsic's actual argument for the dummy of that name, or NULL.
Value *value_argument(const Value *call, const char *keyword);

typedef void ValueVisitor(Value *value, void *context);

// Its base, subscripts and operands, without the absent ones.
void value_each_child(const Value *value, ValueVisitor *visit, void *context);

// It and everything below it, parents first.
void value_walk(Value *value, ValueVisitor *visit, void *context);

// Whether it, or anything below it, passes the test or is the name of the symbol. Both accept NULL.
typedef bool ValueTest(const Value *value);
bool value_any(const Value *value, ValueTest *test);
bool value_mentions(const Value *value, const Symbol *symbol);

#endif
