// Syntax trees of Fortran expressions and type specifications. Names are interned in lower case.
#ifndef CUFC_PARSER_FORTRAN_EXPR_H
#define CUFC_PARSER_FORTRAN_EXPR_H

#include "lexer/fortran/source.h"

typedef struct Expr Expr;
typedef struct ExprInfo ExprInfo; // what semantic analysis found out
typedef VEC(Expr *) ExprList;

// An actual argument, subscript, type parameter or specifier such as `stat=s`.
typedef struct {
    const char *keyword; // NULL when positional
    Expr *value;
    Span span; // with the keyword
} Argument;

typedef VEC(Argument) ArgumentList;

typedef enum {
    SPEC_INTEGER,
    SPEC_REAL,
    SPEC_DOUBLE_PRECISION,
    SPEC_COMPLEX,
    SPEC_DOUBLE_COMPLEX,
    SPEC_LOGICAL,
    SPEC_CHARACTER,
    SPEC_TYPE,      // type(name), or type(*) with a NULL name; type(real(8)) is SPEC_REAL
    SPEC_CLASS,     // class(name), or class(*) with a NULL name
    SPEC_PROCEDURE, // procedure(name), procedure() or procedure(real)
} TypeSpecKind;

typedef struct TypeSpec TypeSpec;
struct TypeSpec {
    TypeSpecKind kind;
    Span span;
    Expr *kind_value;        // real(8), real(kind=dp)
    int bytes;               // real*8, complex*16, byte; 0 without a star
    Expr *length;            // of a character type; may be EXPR_STAR or an empty EXPR_RANGE
    const char *name;        // the derived type, or the procedure's interface
    ArgumentList parameters; // of a parameterised derived type
    TypeSpec *result;        // procedure(real)
};

// `variable = first, last, step` of a do loop, or `variable = first:last:step` of a concurrent one.
typedef struct {
    Expr *variable, *first, *last, *step; // step may be NULL
} LoopControl;

typedef enum {
    OP_POWER,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_ADD,
    OP_SUBTRACT,
    OP_PLUS,
    OP_NEGATE,
    OP_CONCATENATE,
    OP_EQ,
    OP_NE,
    OP_LT,
    OP_LE,
    OP_GT,
    OP_GE,
    OP_NOT,
    OP_AND,
    OP_OR,
    OP_EQV,
    OP_NEQV, // also .xor.
    OP_DEFINED,
} Operator;

typedef enum {
    EXPR_INTEGER,     // literal: the digits
    EXPR_REAL,        // literal: lower case, with its exponent letter (e, d or q), without its kind
    EXPR_LOGICAL,     // literal: "true" or "false"
    EXPR_STRING,      // literal: the value, without quotes; also Hollerith text
    EXPR_BOZ,         // literal: 'b', 'o' or 'z', then the digits in lower case
    EXPR_COMPLEX,     // operation: (left, right)
    EXPR_NAME,        // name
    EXPR_APPLY,       // apply: element, section, substring, call or structure constructor
    EXPR_COINDEX,     // apply: base[arguments]
    EXPR_COMPONENT,   // component: base%name
    EXPR_PARENTHESES, // operation: (left)
    EXPR_UNARY,       // operation: op left
    EXPR_BINARY,      // operation: left op right
    EXPR_RANGE,       // range: lower:upper:stride, each of which may be NULL
    EXPR_STAR,        // `*` as a bound, length, unit, format or launch size
    EXPR_ANY_RANK,    // `..` as an array specification
    EXPR_LABEL,       // literal: the digits of an alternate return, `*10`
    EXPR_ARRAY,       // array: [type :: items]
    EXPR_IMPLIED_DO,  // implied_do: (items, control)
    EXPR_LIST,        // array: a parenthesised list of launch sizes or of output items
} ExprKind;

// `%val(x)`, `%ref(x)` and `%loc(x)` are EXPR_APPLY of the names "%val", "%ref" and "%loc".
// A node is never copied, and an EXPR_NAME has room for no other member of the union.
struct Expr {
    ExprKind kind : 8;
    signed int depth : 24; // of the tree below, which the parser limits so that passes may recurse
    Span span;
    const SourceStatement *source;
    ExprInfo *info;
    union {
        const char *name;
        struct {
            const char *text;
            int length;
            Expr *kind; // an EXPR_INTEGER or EXPR_NAME, or NULL
        } literal;
        struct {
            Expr *base;
            ArgumentList arguments;
        } apply;
        struct {
            Expr *base;
            const char *name;
        } component;
        struct {
            Operator op;
            int offset; // of the operator in the statement's text
            Expr *left, *right;
        } operation;
        struct {
            Expr *lower, *upper, *stride;
        } range;
        struct {
            ExprList items;
            TypeSpec *type;
        } array;
        struct {
            ExprList items;
            LoopControl *control;
        } implied_do;
    };
};

Location expr_location(const Expr *expr);

// The expression as the user wrote it.
const char *expr_text(const Expr *expr);

// "+", "==", ".and.". Generic names use these spellings, so `operator(.eq.)` is "operator(==)".
const char *operator_spelling(Operator op);

// The interned generic name of an EXPR_UNARY or EXPR_BINARY, as "operator(+)" or "operator(.dot.)".
const char *operation_name(const Expr *expr);

#endif
