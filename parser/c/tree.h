// The syntax tree of a C file. Members under "Analysis" are filled in by sema.
#ifndef CUFC_PARSER_C_TREE_H
#define CUFC_PARSER_C_TREE_H

#include "lexer/c/source.h"
#include "parser/directives/directive.h"

#include <stdint.h>

typedef struct CExpr CExpr;
typedef struct CStmt CStmt;
typedef struct CDeclaration CDeclaration;
typedef struct CDeclarator CDeclarator;
typedef struct CInitializer CInitializer;
typedef struct CPragma CPragma;
typedef VEC(CExpr *) CExprList;
typedef VEC(CStmt *) CStmtList;
typedef VEC(CDeclaration *) CDeclarationList;
typedef VEC(CDeclarator *) CDeclaratorList;

typedef struct CType CType;
typedef struct CSymbol CSymbol;
typedef struct CField CField;
typedef struct CInitial CInitial;
typedef struct CRegion CRegion;
typedef struct CBuiltin CBuiltin;

// ---- Expressions ----

typedef enum {
    C_EXPR_NUMBER,
    C_EXPR_CHARACTER,
    C_EXPR_STRING,
    C_EXPR_NAME,
    C_EXPR_GROUP,
    C_EXPR_INDEX,
    C_EXPR_CALL,   // the function, then its arguments
    C_EXPR_LAUNCH, // likewise, with `chevrons`
    C_EXPR_MEMBER, // `p->name` is parsed as `(*p).name`
    C_EXPR_ADDRESS,
    C_EXPR_DEREFERENCE,
    C_EXPR_UNARY,
    C_EXPR_BINARY,
    C_EXPR_ASSIGN,      // compound with `op`; `++x` is parsed as `x += 1`
    C_EXPR_POST_ASSIGN, // `x++` and `x--`, with the same operands
    C_EXPR_CONDITIONAL, // two operands for `a ?: b`
    C_EXPR_COMMA,
    C_EXPR_CAST,   // to `type_name`; sema adds one without it for each implicit conversion
    C_EXPR_SIZEOF, // of `type_name` or the operand
    C_EXPR_ALIGNOF,
    C_EXPR_COMPOUND_LITERAL,
    C_EXPR_STATEMENTS, // ({ `body` })
    C_EXPR_GENERIC,    // the controlling expression, then one operand for each of `type_names`
    C_EXPR_SAME_TYPES, // __builtin_types_compatible_p of `type_names`
    C_EXPR_OFFSETOF,   // the operand designates the member of an object at address 0
    C_EXPR_HOST_ONLY,  // va_arg, a label's address and the like; `type_name` if it has one
    C_EXPR_SECTION,  // `base[first:count]` in a clause, where either may be NULL; perhaps a stride
    C_EXPR_CONSTANT, // made by sema
} CExprKind;

typedef enum {
    C_OP_NONE,
    C_OP_PLUS,
    C_OP_NEGATE,
    C_OP_COMPLEMENT,
    C_OP_NOT,
    C_OP_REAL_PART,
    C_OP_IMAGINARY_PART,
    C_OP_MULTIPLY,
    C_OP_DIVIDE,
    C_OP_REMAINDER,
    C_OP_ADD,
    C_OP_SUBTRACT,
    C_OP_SHIFT_LEFT,
    C_OP_SHIFT_RIGHT,
    C_OP_BIT_AND,
    C_OP_BIT_XOR,
    C_OP_BIT_OR,
    C_OP_LESS,
    C_OP_GREATER,
    C_OP_LESS_EQUAL,
    C_OP_GREATER_EQUAL,
    C_OP_EQUAL,
    C_OP_NOT_EQUAL,
    C_OP_AND,
    C_OP_OR,
} COperator;

// What an expression does with the object that it names.
typedef enum {
    C_ACCESS_READ,
    C_ACCESS_NONE, // under sizeof or typeof
    C_ACCESS_WRITE,
    C_ACCESS_UPDATE,
    C_ACCESS_ADDRESS,
    C_ACCESS_CONST_ADDRESS, // its address at once becomes a pointer to const
    C_ACCESS_ATOMIC,
} CAccess;

// A grid or block is a list of up to three extents, where NULL stands for a star.
typedef struct {
    CSpan span;
    CExprList grid, block;
    CExpr *shared_bytes, *stream;
} CChevrons;

// The members that few expressions have.
typedef struct {
    CDeclaration *type_name;
    CDeclarationList type_names; // NULL stands for `default`
    CInitializer *initializer;
    CStmt *body;
    CChevrons *chevrons;

    // Analysis
    const CBuiltin *builtin; // of a call to the device library
    const char *bytes;       // of a string, without the terminator that its type counts
    long double real, imaginary;
} CExprDetails;

struct CExpr {
    CExprKind kind : 8;
    COperator op : 8;
    // Analysis, packed with the above
    CAccess access : 8; // of a name or member
    bool is_lvalue : 1, is_constant : 1;
    bool is_only_tested : 1; // it is a condition, is compared, or is in a difference of pointers
    bool is_upper_end : 1;   // of a pointer: it is subtracted from, or a loop counts down from it
    bool in_device_code : 1; // of a name
    bool writes_target : 1;  // of a pointer: something is stored through it
    bool reads_target : 1;   // of a pointer: it serves only to read what it points to

    CSpan span;
    const CToken *token; // the literal, name, member or operator
    CExprList operands;
    CExprDetails *details; // NULL where all are zero; see c_details()

    // Analysis
    const CType *type;
    const CType *operand_type; // what sizeof measures, or a compound assignment computes in
    CSymbol *symbol;           // of a name or a compound literal
    const CField *field;
    CExpr *parent;   // the member, dereference or group directly round this
    int64_t integer; // a constant integer or address
};

// To read them, and to change them.
const CExprDetails *c_details(const CExpr *expr);
CExprDetails *c_own_details(CExpr *expr);

// ---- Declarations ----

typedef enum {
    C_SPEC_TYPEDEF = 1 << 0,
    C_SPEC_EXTERN = 1 << 1,
    C_SPEC_STATIC = 1 << 2,
    C_SPEC_INLINE = 1 << 3,
    C_SPEC_CONST = 1 << 4,
    C_SPEC_VOLATILE = 1 << 5,
    C_SPEC_RESTRICT = 1 << 6,
    C_SPEC_ATOMIC = 1 << 7,
    C_SPEC_GLOBAL = 1 << 8,
    C_SPEC_DEVICE = 1 << 9,
    C_SPEC_HOST = 1 << 10,
    C_SPEC_SHARED = 1 << 11,
    C_SPEC_CONSTANT = 1 << 12,
    C_SPEC_MANAGED = 1 << 13,
    C_SPEC_SIGNED = 1 << 14,
    C_SPEC_UNSIGNED = 1 << 15,
    C_SPEC_SHORT = 1 << 16,
    C_SPEC_LONG = 1 << 17,
    C_SPEC_LONG_LONG = 1 << 18,
    C_SPEC_COMPLEX = 1 << 19,
    C_SPEC_AUTO_TYPE = 1 << 20,
    C_SPEC_QUALIFIERS = C_SPEC_CONST | C_SPEC_VOLATILE | C_SPEC_RESTRICT | C_SPEC_ATOMIC,
    C_SPEC_DEVICE_DATA = C_SPEC_DEVICE | C_SPEC_CONSTANT | C_SPEC_MANAGED,
} CSpecifierFlag;

// The attributes that change a layout. The parser drops all others.
typedef struct {
    bool is_packed;
    CExprList alignments; // NULL asks for the largest
    const char *mode;
    const char *unknown_layout; // the name of one whose effect device code cannot have
} CAttributes;

typedef enum { C_TAG_STRUCT, C_TAG_UNION, C_TAG_ENUM } CTagKind;

typedef struct {
    CTagKind kind;
    CSpan span;
    const CToken *tag;
    bool has_body;
    CDeclarationList members;
    CDeclaratorList enumerators; // each with its value in `width`
    CAttributes attributes;
} CTagSpecifier;

typedef struct {
    unsigned flags;
    const CToken *word; // `int`, `double` and so on
    const CToken *typedef_name;
    CTagSpecifier *tag;
    CExpr *typeof_expr;
    CDeclaration *typeof_type; // also `_Atomic(T)`
    CAttributes attributes;
    CExprList launch_bounds;
} CSpecifiers;

typedef enum { C_DERIVE_POINTER, C_DERIVE_ARRAY, C_DERIVE_FUNCTION } CDerivationKind;

typedef struct {
    CDerivationKind kind;
    unsigned qualifiers;
    CExpr *length;
    CDeclarationList parameters; // an old-style one has a name and no specifiers
    bool is_variadic, is_prototype;
} CDerivation;

struct CDeclarator {
    const CToken *name;
    VEC(CDerivation *) derivations; // from the name outwards
    CAttributes attributes;
    CExpr *width; // of a bit field
    CInitializer *initializer;

    // Analysis
    CSymbol *symbol;
};

// Also a member, a parameter, a type name or a function's definition.
struct CDeclaration {
    CSpan span;
    CSpecifiers *specifiers;
    CDeclaratorList declarators;
    CDeclarationList old_parameters;
    CStmt *body;
    CExpr *assertion; // of a _Static_assert, which has nothing else
    VEC(CPragma *) scratch;
    CPragma *pragma; // one that stands at file scope, which has nothing else
};

typedef struct {
    const CToken *member;
    CExpr *first, *last; // an index, or a range of them
} CDesignator;

typedef VEC(CDesignator) CDesignatorList;
typedef VEC(CInitializer *) CInitializerList;

struct CInitializer {
    CSpan span;
    CDesignatorList designators;
    CExpr *value; // NULL for a list in braces
    CInitializerList items;
};

// ---- Pragmas ----

// `[first:count]`, applied to a pointer or an array of type `subject`. Either bound may be NULL.
typedef struct {
    CExpr *first, *count;
    const CType *subject;
    CExpr *stride; // or NULL
} CRange;

// Which mappers apply to a struct, or to each of an array: its own, or else those of its members.
typedef struct CMapping {
    const CType *type;
    const CPragma *mapper;
    const char *member; // its name, within another mapping
    VEC(const struct CMapping *) members;
} CMapping;

// One variable or subarray of a clause's list.
typedef struct {
    const Clause *clause;
    CSpan span;
    CExpr *object; // what stands before the ranges
    VEC(CRange) ranges;
    const CMapping *mapping; // of its elements; NULL if no mapper applies
} CItem;

struct CPragma {
    Directive directive;
    CSpan span;
    VEC(const CToken *) tokens; // by their positions in the directive
    CChevrons *chevrons;        // of `cuf kernel do`
    CDeclaration *kind;         // likewise; or the type of `declare mapper`
    bool is_chosen;             // by a metadirective, of whose tokens it has only its own

    // Analysis
    VEC(CItem) items;
    CSymbol *mapped; // the variable of `declare mapper`
    bool is_hosts;   // the host compiler is to see it
    bool is_in_device_code;
};

// ---- Statements ----

typedef enum {
    C_STMT_EXPRESSION, // `value` is NULL in the empty statement
    C_STMT_DECLARATION,
    C_STMT_BLOCK,
    C_STMT_IF,
    C_STMT_SWITCH,
    C_STMT_WHILE,
    C_STMT_DO,
    C_STMT_FOR,
    C_STMT_LABEL, // labels stand alone, before the statement they mark
    C_STMT_CASE,  // `value`, to `last` for a range; the default has neither
    C_STMT_GOTO,
    C_STMT_BREAK,
    C_STMT_CONTINUE,
    C_STMT_RETURN,
    C_STMT_HOST_ONLY, // asm or a computed goto
    C_STMT_KERNEL_DO, // `pragma` and `body`
    C_STMT_DIRECTIVE, // of OpenACC or OpenMP: `pragma`, and `body` unless it stands alone
} CStmtKind;

struct CStmt {
    CStmtKind kind;
    CSpan span;
    CExpr *value, *last, *step;
    CStmt *start, *body, *otherwise;
    CStmtList items;
    CDeclaration *declaration;
    const CToken *label;
    CPragma *pragma;
    int unroll; // from a pragma, as in C_TOKEN_UNROLL

    // Analysis
    CStmt *parent;
    CStmt *target;   // of a goto, break, continue or case
    CStmtList jumps; // those whose target this is
    bool has_entry;  // a jump may land inside, past declarations
    CRegion *region; // the mapped loop or compute construct that it is, or is in
};

typedef struct {
    const CSource *source;
    CDeclarationList declarations;
    VEC(CPragma *) pragmas;       // in the order of the text
    CStmtList directives;         // the C_STMT_DIRECTIVEs, each after those within it
    bool requires_unified_memory; // OpenMP's
} CUnit;

#endif
