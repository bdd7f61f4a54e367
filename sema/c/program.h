// What analysis learns about a C file. Device code is checked in full. Host code is followed only
// as far as device code needs its declarations; judging it is left to the host compiler.
#ifndef CUFC_SEMA_C_PROGRAM_H
#define CUFC_SEMA_C_PROGRAM_H

#include "sema/c/type.h"

typedef enum {
    C_SYMBOL_VARIABLE,
    C_SYMBOL_FUNCTION,
    C_SYMBOL_TYPEDEF,
    C_SYMBOL_ENUMERATOR,
    C_SYMBOL_AXES, // threadIdx and its relatives; `value` is a CAxes
} CSymbolKind;

typedef enum { C_THREAD_INDEX, C_BLOCK_INDEX, C_BLOCK_SIZE, C_GRID_SIZE } CAxes;

typedef enum { C_PLACE_AUTO, C_PLACE_FIXED, C_PLACE_SHARED, C_PLACE_POOL } CPlacement;

// Whether OpenACC or OpenMP makes a function the device's too.
typedef enum { C_NO_ROUTINE, C_IMPLIED_ROUTINE, C_DECLARED_ROUTINE } CRoutine;

typedef VEC(CSymbol *) CSymbolList;

struct CSymbol {
    CSymbolKind kind;
    const char *name;
    const CToken *token; // where it is declared
    const CType *type;
    unsigned flags; // CSpecifierFlag, from all its declarations
    bool at_file_scope;
    bool is_unnamed;      // a parameter
    bool is_device_local; // declared in device code
    bool is_defined;      // a variable that has a declaration without `extern`
    bool is_undeclared;   // a function that is called without a declaration
    int64_t alignment;    // 0 unless requested
    int64_t value;
    CInitial *initial;
    CExprList references;   // the names that stand for it, in the order of the text
    bool has_address_taken; // by device code
    const Clause *declared; // the clause of `acc declare` or `declare target` that names it

    const CPragma *mapper; // that the name stands for

    // Functions
    CDeclaration *definition;
    bool is_device_checked; // the definition was analysed as device code
    bool has_prototype;     // it is declared apart from its definition
    CRoutine routine;
    RoutineLoops loops;
    const char *bound_name; // of the function that device code calls in its place
    CSymbolList parameters;
    int launch_bounds[2];

    // From a scratch pragma
    int64_t max_elements;
    CPlacement placement;
};

// An initialiser with its designators and left-out braces resolved.
struct CInitial {
    const CType *type;
    CExpr *value;          // converted to `type`; or else:
    VEC(CInitial *) parts; // by element or field; those that are NULL or missing are zero
};

// A variable that a loop's third clause moves by the same amount on each trip.
typedef struct {
    CSymbol *variable;
    CExpr *first; // NULL where the loop starts from the variable's current value
    CExpr *step;
    bool subtracts;
} CInduction;

// `for (...; tested RELATION limit; counter += step, followers...)`
typedef struct {
    CStmt *loop;
    CInduction counter;
    VEC(CInduction) followers;
    CExpr *tested; // the counter, perhaps offset or stepped, converted as the comparison does
    COperator relation;
    CExpr *limit;       // NULL for the zero that a bare `i--` is compared with
    bool steps_in_test; // as in `i-- > 0`
    CStmtList prefix;   // in a region: the statements before its next level
} CCountedLoop;

// A loop nest under `#pragma cuf kernel do`, or a compute construct, which has no levels.
struct CRegion {
    CStmt *statement;
    CSymbol *function;
    VEC(CCountedLoop) levels; // those that the host counts, outermost first
    int written_depth;        // more than that where inner loops have to run in order
    CExprList objects;        // every lvalue in the nest, each after its parts
    CSymbolList outer_names;  // the function's own symbols that the nest mentions
};

typedef struct {
    const CUnit *unit;
    CSymbolList globals; // in order of declaration
    VEC(CRegion *) regions;
    CDeclarationList annotated; // the declarations that have CUDA's specifiers
    CSymbolList declared;       // the static variables that are on the device from the start
    CExprList launches;
    CExprList entity_calls; // host calls whose arguments name a kernel or device data
    CExprList host_uses;    // names of device functions and device data in host code
} CProgram;

CProgram *c_analyse(const CUnit *unit);

// ---- Questions about analysed trees (query.c) ----

CExpr *c_operand(const CExpr *expr, int position);
// Without parentheses; and without implicit conversions too.
CExpr *c_ungrouped(const CExpr *expr);
CExpr *c_bare(const CExpr *expr);
// The symbol that `expr` is just the name of, or NULL.
CSymbol *c_named_symbol(const CExpr *expr);
// The same, looking through casts and `&` too.
CSymbol *c_passed_symbol(const CExpr *argument);
// The name at the start of a chain of members, dereferences and subscripts, or NULL.
CExpr *c_root_name(const CExpr *expr);
// Whether both are written alike and name the same objects.
bool c_same_expr(const CExpr *left, const CExpr *right);
// The tokens of `span`, as a user might have spaced them.
const char *c_span_text(CSpan span);
bool c_needs_space(const CToken *left, const CToken *right);

bool c_is_static(const CSymbol *symbol);
bool c_is_device_only(const CSymbol *function);
bool c_modifies(CAccess access);
// Those of its references that lie in `span`.
CExprList c_references_in(const CSymbol *symbol, CSpan span);
// The first name in `span` that may change the symbol, or NULL.
const CExpr *c_find_change(const CSymbol *symbol, CSpan span);
bool c_is_used_in(const CSymbol *symbol, CSpan span);

bool c_is_pure_call(const CExpr *call);
// Whether evaluating it changes anything. Calls count, except to pure library functions.
bool c_has_effects(const CExpr *expr);
bool c_reads_memory(const CExpr *expr);
// Whether `span` stores through this pointer, a name or a member of one.
bool c_is_stored_through(const CExpr *pointer, CSpan span);
// The first object that `expr` reads and `span` may change, other than `ignored`; or NULL.
const CExpr *c_find_varying(const CExpr *expr, CSpan span, const CSymbol *ignored);

// ---- Questions about directives (directives/query.c) ----

// The DirectiveRoles of a statement; 0 for one that is no directive, or for NULL.
unsigned c_roles(const CStmt *statement);
// Whether the region takes a loop that `omp for` would share among threads that are already there.
bool c_is_met_by_team(const CSource *source, const CStmt *region);
bool c_is_construct(const CRegion *region);
const Clause *c_find_clause(const CStmt *directive, ClauseKind kind);
// The directive's item of that kind whose object is `path`, or NULL.
const CItem *c_find_item(const CStmt *directive, ClauseKind kind, const CExpr *path);
// The same for a data clause of the directive, or of one round it.
const CItem *c_visible_item(const CStmt *directive, const CExpr *path);
// The type of the object, or of what its last range selects.
const CType *c_element_type(const CItem *item);
// Whether `path` is a member of `whole`, or lies behind it, at any depth.
bool c_lies_within(const CExpr *path, const CExpr *whole);
// The DirectiveLeaves of the statement and of all that it encloses.
unsigned c_leaves_within(const CStmt *statement);
// Whether it calls one of OpenMP's routines about teams and threads.
bool c_asks_who_runs(const CStmt *statement);
// The loops that a loop directive applies to, outermost first.
CStmtList c_governed_loops(const CStmt *directive);

// Whether the threads of a `parallel` construct meet at the end of a loop, before its own end.
bool c_threads_meet(const CStmt *parallel);

// A target region whose teams are thread blocks (directives/thread_blocks.c), with the expressions
// of its clauses, which may be NULL.
typedef struct {
    bool has_teams;
    const CExpr *teams, *threads, *limit;
} CThreadBlocks;

// NULL for any other region.
const CThreadBlocks *c_thread_blocks(const CProgram *program, const CRegion *region);
// Of a statement of the team itself, outside its `parallel` constructs.
bool c_is_run_by_all(const CStmt *statement);
// Of a variable that is declared there. Each thread keeps its own copy of any other.
bool c_is_team_shared(const CRegion *region, const CSymbol *variable);

// What an atomic directive does to `object`, which is NULL if the statement has no allowed form.
typedef struct {
    CExpr *object;
    const CExpr *change;    // the assignment to it; NULL for a read
    const CExpr *condition; // under which that happens, or NULL
    const CExpr *capture;   // what receives its value, or NULL
    bool captures_old;
} CAtomic;

CAtomic c_atomic_form(const CStmt *directive);

// ---- Host code (host.c) ----

// The argument that names a device variable in a call of cudaMemcpyToSymbol or its kin, or NULL.
// Stores how many arguments the function has with all its defaults given.
CExpr *c_symbol_argument(const CExpr *call, int *arguments);
void c_check_host_code(const CProgram *program);

// ---- Constants (constants.c) ----

bool c_is_true(const CExpr *constant);

// ---- Loops (counted.c) ----

// Returns NULL after filling in `counted`, or else why the loop is not counted.
const char *c_recognise_counted(CStmt *loop, CCountedLoop *counted);
// The signed step, or 0 if it is not constant.
int64_t c_constant_step(const CCountedLoop *counted);
// Whether no signed counter may reach the limit, as where that is SIZE_MAX and the loop leaves
// early.
bool c_may_have_huge_limit(const CCountedLoop *counted);
// Whether an unsigned test may start beyond its upper limit, at a value that a signed counter takes
// for negative, as in `for (size_t j = i - 1; j < n; j++)`.
bool c_may_start_wrapped(const CCountedLoop *counted);
// The same of a lower limit, as in `for (size_t j = n; j > i - 1; j--)`.
bool c_may_end_wrapped(const CCountedLoop *counted);
// Whether the first clause only sets the counter, to a value that does not depend on it.
bool c_starts_only_counter(const CCountedLoop *counted);
// Whether a mapped loop's variables are worked out from the number of the trip. A pointer must be,
// because a copy clause moves the memory that it points to.
bool c_is_numbered(const CCountedLoop *counted);

#endif
