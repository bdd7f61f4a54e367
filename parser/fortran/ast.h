// Syntax trees of Fortran statements, constructs and program units.
#ifndef CUFC_PARSER_FORTRAN_AST_H
#define CUFC_PARSER_FORTRAN_AST_H

#include "parser/directives/directive.h"
#include "parser/fortran/declaration.h"

typedef struct Stmt Stmt;
typedef struct Unit Unit;
typedef struct StmtInfo StmtInfo; // what semantic analysis found out
typedef struct UnitInfo UnitInfo;
typedef VEC(Stmt *) StmtList;
typedef VEC(Unit *) UnitList;

// The comment names the member of Stmt's union that a kind uses.
typedef enum {
    // The frame of a unit or construct; never in a body.
    STMT_HEADING,  // heading
    STMT_CONTAINS, // (also in the body of a type definition)
    STMT_END,      // end_name; keyword is "do", "subroutine"... or ""

    // Specification statements.
    STMT_USE,              // use
    STMT_IMPORT,           // names; keyword is "import", "only", "all" or "none"
    STMT_IMPLICIT,         // implicit
    STMT_DECLARATION,      // declaration: of data, components, or procedures (SPEC_PROCEDURE)
    STMT_ATTRIBUTE,        // declaration: `save`, `public :: a`, `attributes(device) :: x`...
    STMT_PARAMETER,        // declaration: entities with initial values, and ATTR_PARAMETER
    STMT_COMMON,           // groups
    STMT_NAMELIST,         // groups
    STMT_EQUIVALENCE,      // groups
    STMT_CRAY_POINTER,     // groups
    STMT_TYPE_DEFINITION,  // type_definition; body: components, then STMT_CONTAINS and bindings
    STMT_SEQUENCE,         //
    STMT_BINDING,          // declaration: `procedure` after a type's `contains`
    STMT_GENERIC,          // generic: a binding, or the generic statement
    STMT_FINAL,            // names
    STMT_INTERFACE,        // interface; body: STMT_MODULE_PROCEDURE
    STMT_MODULE_PROCEDURE, // names: `[module] procedure` in an interface block
    STMT_ENUM,             // body: STMT_ENUMERATOR
    STMT_ENUMERATOR,       // declaration
    STMT_IGNORE_TKR,       // ignore_tkr
    STMT_SCRATCH,          // scratch

    // Statements that may stand in either part.
    STMT_DATA,     // groups
    STMT_FORMAT,   // format
    STMT_ENTRY,    // heading
    STMT_UNPARSED, // unparsed
    STMT_ACC,      // acc, OpenMP's too; body: the region, loop or statement that it governs

    // Executable statements.
    STMT_ASSIGNMENT,         // assignment; also a statement function, which symbols tell apart
    STMT_POINTER_ASSIGNMENT, // assignment
    STMT_CALL,               // call
    STMT_ALLOCATE,           // allocation
    STMT_DEALLOCATE,         // allocation
    STMT_NULLIFY,            // allocation
    STMT_IO,                 // action; keyword is "read", "write", "print", "open", "endfile"...
    STMT_STOP,               // action: items has the code; keyword is "stop" or "errorstop"
    STMT_RETURN,             // action: items has an alternate return
    STMT_CONTINUE,           //
    STMT_EXIT,               // jump
    STMT_CYCLE,              // jump
    STMT_GOTO,               // jump: one label, or a selector (computed or assigned) and several
    STMT_ARITHMETIC_IF,      // jump: a selector and three labels
    STMT_OTHER,              // action: pause, assign and the image control statements

    // Constructs. A one-line if, where or forall has `one_line` set, one statement and no end.
    STMT_IF,          // condition; body; branches: STMT_ELSE
    STMT_ELSE,        // condition, NULL for a plain else; body
    STMT_WHERE,       // condition; body; branches: STMT_ELSEWHERE
    STMT_ELSEWHERE,   // condition or NULL; body
    STMT_DO,          // loop: a control, or a condition (do while), or neither; body
    STMT_CONCURRENT,  // loop: controls, and perhaps a condition; body
    STMT_FORALL,      // loop, likewise; body
    STMT_SELECT_CASE, // associations: one, without a name; branches: STMT_CASE
    STMT_SELECT_TYPE, // associations: one, perhaps with a name; branches: STMT_CASE
    STMT_SELECT_RANK, // likewise
    STMT_CASE,        // guard; body
    STMT_ASSOCIATE,   // associations; body
    STMT_BLOCK,       // body: specification statements, then executable ones
    STMT_CRITICAL,    // action; body; also `change team`, whose keyword is "changeteam"
    STMT_KERNEL_DO,   // kernel_do; body: the one STMT_DO or STMT_CONCURRENT
} StmtKind;

// <<<grid, block, bytes, stream>>>; bytes and stream may be NULL. In a directive, grid and block
// may be EXPR_STAR or EXPR_LIST, and all four are NULL without chevrons.
typedef struct {
    Expr *grid, *block, *bytes, *stream;
    Span span; // with the chevrons
} Chevrons;

typedef struct {
    VEC(LoopControl) controls;
    Expr *condition;
    TypeSpec *index_type; // do concurrent (integer :: i = ...)
    ClauseList locality;  // local, local_init, shared, default, reduce
    Span locality_span;
    int end_label;      // do 10 ...
    bool unroll;        // after `!dir$ unroll` or `nounroll` (a count of 1)
    Expr *unroll_count; // NULL to unroll fully
} Loop;

typedef struct {
    Expr *depth; // NULL means 1
    Chevrons chevrons;
    ClauseList clauses;
} KernelDo;

typedef struct {
    NameList arrays;
    Expr *max;  // or NULL
    Name place; // "fixed", "shared", "pool" or NULL
} ScratchDirective;

typedef struct {
    const char *letters; // lower case; "" when none were given
    Name dummy;          // NULL for every dummy
} IgnoreTkr;

typedef enum { GUARD_VALUES, GUARD_TYPE_IS, GUARD_CLASS_IS, GUARD_DEFAULT } GuardKind;

// The branch of a select construct.
typedef struct {
    GuardKind kind;
    ExprList values; // of case and rank: expressions, EXPR_RANGE, EXPR_STAR
    TypeSpec *type;
} Guard;

struct Stmt {
    StmtKind kind;
    int label; // 0 for the action of a one-line construct, whose label is its parent's
    const SourceStatement *source;
    Span span; // the whole text, or the action's part of it
    const char *keyword;
    const char *construct_name;
    bool one_line;
    Stmt *parent; // the enclosing construct or branch; NULL directly in a unit
    StmtList body, branches;
    // NULL for a loop that ends on another statement, such as `10 continue`. That statement is then
    // the last of the innermost loop's body.
    Stmt *end;
    StmtInfo *info;
    union {
        Heading *heading;
        Name end_name;
        Use use;
        NameList names;
        struct {
            bool none; // no implicit types; `implicit none (external)` alone does not set it
            VEC(ImplicitRule) rules;
        } implicit;
        Declaration declaration;
        VEC(Group) groups;
        struct {
            Name name;
            Attributes attributes;
            NameList parameters;
        } type_definition;
        struct {
            Name name;
            Attributes attributes;
            NameList specifics;
        } generic;
        struct {
            Name name; // the generic specification, or NULL
            bool abstract;
            UnitList bodies;
        } interface;
        VEC(IgnoreTkr) ignore_tkr;
        ScratchDirective scratch;
        Span format; // with its parentheses
        // Left for the host compiler to judge. The parser has already reported it if it is in
        // device code or has CUDA syntax; sema should if one of its names is device data.
        struct {
            const char *cause;
            Location at;
            NameList names;
        } unparsed;
        Directive acc;
        struct {
            Expr *target, *value;
        } assignment;
        struct {
            Expr *procedure; // an EXPR_NAME or EXPR_COMPONENT
            Chevrons *chevrons;
            ArgumentList arguments;
        } call;
        struct {
            TypeSpec *type;
            ExprList objects;     // `a(n)` is an EXPR_APPLY with the bounds as arguments
            ArgumentList options; // stat, errmsg, source, mold, pinned, stream
        } allocation;
        struct {
            ArgumentList specifiers; // `print f` and `read f` have one, with the keyword "fmt"
            ExprList items;
        } action;
        struct {
            const char *construct_name;
            Stmt *construct; // what an exit or cycle refers to
            Expr *selector;
            VEC(int) labels;
        } jump;
        Expr *condition;
        Loop *loop;
        ArgumentList associations; // the keyword is the associate name
        Guard guard;
        KernelDo *kernel_do;
    };
};

typedef enum {
    UNIT_PROGRAM,
    UNIT_MODULE,
    UNIT_SUBMODULE,
    UNIT_BLOCK_DATA,
    UNIT_SUBROUTINE,
    UNIT_FUNCTION,
    UNIT_MODULE_PROCEDURE, // the body of a separate module procedure: `module procedure name`
} UnitKind;

struct Unit {
    UnitKind kind;
    const char *name; // NULL for a nameless main program or block data
    Heading *heading; // never NULL, but empty for a main program without a program statement
    Stmt *first;      // the STMT_HEADING; NULL for such a program
    StmtList body;    // specification statements, then executable ones
    Stmt *contains;   // or NULL
    UnitList contained;
    Stmt *end;
    Unit *parent;    // the host, or the unit with the interface block
    Stmt *interface; // the block of which this is an interface body, or NULL
    UnitInfo *info;
    StmtList host_directives; // OpenMP's, which the host compiler implements; they are in no body
    bool is_called_in_region; // of OpenACC, which makes it a `routine seq`
    bool is_optional_routine; // it is one only for the sake of a do concurrent
};

typedef struct {
    const Source *source;
    UnitList units;
    bool requires_unified_memory; // OpenMP's
    bool has_cuda_syntax;         // a CUDA attribute, chevrons, or a directive for the device
} SyntaxTree;

Location stmt_location(const Stmt *stmt);
Location span_location(const Stmt *stmt, Span span);
Location unit_location(const Unit *unit);

// False for what may stand in a specification part, which statement functions aside is exact.
bool stmt_is_executable(const Stmt *stmt);

// Whether its prefixes say global, grid_global or device.
bool unit_is_device_code(const Unit *unit);

#endif
