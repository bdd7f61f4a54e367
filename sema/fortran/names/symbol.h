// Named entities and the scopes that hold them.
//
// Use association makes no copies: every scope that sees an entity shares its one Symbol, whose
// `name` and `scope` are those of the declaration. Symbols of imported modules are filled in when
// first needed; all that can be reached from the file's own trees are complete.
#ifndef CUFC_SEMA_FORTRAN_NAMES_SYMBOL_H
#define CUFC_SEMA_FORTRAN_NAMES_SYMBOL_H

#include "sema/fortran/fold/constant.h"
#include "sema/fortran/intrinsics/intrinsic.h"

typedef struct ExprInfo Value; // see value.h
typedef struct Fix Fix;        // see extensions/fixes.h
typedef VEC(Value *) ValueList;
typedef VEC(Scope *) ScopeList;
typedef struct OmpRegion OmpRegion; // see openmp.h

typedef enum {
    SPACE_HOST, // also the result of any operation
    SPACE_PINNED,
    SPACE_MANAGED, // also `unified`
    SPACE_DEVICE,  // also `texture`, and the dummies of device code that are not `value`
    SPACE_CONSTANT,
    SPACE_SHARED,
    SPACE_THREAD, // the locals and `value` dummies of device code; block variables of a device loop
} MemorySpace;

typedef enum {
    SYMBOL_VARIABLE, // also dummy data, function results, associate names and loop indices
    SYMBOL_CONSTANT, // a parameter or an enumerator
    SYMBOL_COMPONENT,
    SYMBOL_PROCEDURE, // also dummy procedures, procedure pointers and procedure components
    SYMBOL_STATEMENT_FUNCTION,
    SYMBOL_INTRINSIC,
    SYMBOL_GENERIC,
    SYMBOL_BINDING,
    SYMBOL_TYPE,
    SYMBOL_NAMELIST,
    SYMBOL_OPAQUE, // nothing is known about it; never in device code
} SymbolKind;

typedef enum {
    SHAPE_SCALAR,
    SHAPE_EXPLICIT,
    SHAPE_ASSUMED_SIZE,
    SHAPE_ASSUMED,
    SHAPE_DEFERRED, // allocatable or pointer
    SHAPE_ASSUMED_RANK,
    SHAPE_ASSOCIATED, // an associate name, which has its selector's bounds
} ShapeKind;

// `lower` is NULL for 1 or deferred; `upper` is NULL for `*` and `:`.
typedef struct {
    Value *lower, *upper;
} Bounds;

typedef enum {
    BUILTIN_NONE,
    BUILTIN_THREAD_INDEX, // each of type dim3; the indices count from 1
    BUILTIN_BLOCK_INDEX,
    BUILTIN_BLOCK_SIZE,
    BUILTIN_GRID_SIZE,
} BuiltinVariable;

// The letters of `!dir$ ignore_tkr`.
typedef enum {
    IGNORE_TYPE = 1 << 0,
    IGNORE_KIND = 1 << 1,
    IGNORE_RANK = 1 << 2,
    IGNORE_DEVICE = 1 << 3,
    IGNORE_MANAGED = 1 << 4,
} IgnoreFlag;

// Where a procedure runs.
typedef enum {
    RUNS_ON_HOST,
    RUNS_ON_DEVICE,
    RUNS_ON_BOTH, // attributes(host,device), or `!$acc routine`
    RUNS_AS_KERNEL,
} ExecutionSpace;

// One statement's mention of a symbol that declares something about it.
typedef struct {
    Stmt *stmt;
    Entity *entity;
} Mention;

struct Symbol {
    SymbolKind kind;
    const char *name;
    Location at;
    Scope *scope;          // that declares it
    AttrSet attributes;    // as written, from all its statements; a procedure's prefixes
    VEC(Mention) mentions; // type, attribute, parameter, common and Cray pointer statements
    Type type;             // of a function: its result's
    bool implicitly_typed;

    // Data.
    MemorySpace space;
    bool implicitly_managed; // an allocatable, pointer or array dummy under -gpu=managed
    ShapeKind shape;
    int rank;
    Bounds *bounds;           // `rank` of them, unless it is an associate name
    const int64_t *extents;   // `rank` of them, each perhaps NOT_CONSTANT
    Value *length;            // a character length that is an expression, constant or not
    bool assumed_length;      // len=*
    Value *initial;           // after `=` or `=>`, as written
    const Constant *constant; // `initial` or the data statements, in the symbol's type and shape
    bool in_data;             // a data statement gives it values
    bool is_dummy, is_result;
    bool is_index; // of an implied do, a forall or a do concurrent, and local to it
    bool is_equivalenced;
    bool is_host_scalar; // a scalar dummy whose value its host procedure reads or defines
    bool has_namesake;   // some scope gets its name from another module too
    bool acc_declared;   // named by `!$acc declare` or `declare target`
    bool acc_linked;     // by their `link`, so it is on the device only while something maps it
    bool acc_copied_in;  // by a clause that gives the device its initial value
    Intent intent;
    unsigned ignored;     // IgnoreFlags
    const char *common;   // its block: "" for blank common, NULL for none
    Symbol *cray_pointer; // of a pointee
    Value *selector;      // of an associate name
    const Stmt *scratch;  // the STMT_SCRATCH that names it
    BuiltinVariable builtin;
    const char *bind_name; // of bind(c) data and procedures, with the default filled in

    // Components and bindings.
    DerivedType *owner;
    int64_t offset; // see type_stored_bytes()
    int index;      // in owner->components, or of a dummy in its procedure's list

    // Procedures. `procedure(name)` and bindings repeat the characteristics of their interface.
    ExecutionSpace runs;
    RoutineLoops loops;
    bool has_interface;              // otherwise `dummies` is empty and `result` NULL
    bool is_function, is_subroutine; // neither for an external that is never called
    SymbolList dummies;              // NULL for an alternate return
    Symbol *result;
    Unit *unit; // its definition or interface body; NULL for an implicit interface
    // The procedure with the body, where that is at hand: itself, or for an interface body or an
    // implicit interface, the one defined in this file. A summary has the bodies of device
    // procedures only.
    Symbol *definition;
    Symbol *interface; // of `procedure(name)`; the procedure of a binding
    Value *body;       // of a statement function, in terms of `dummies`
    IntrinsicId intrinsic;

    // Generics and types. A generic may share its name with a type, a specific or an intrinsic.
    SymbolList specifics;
    Symbol *homonym;
    DerivedType *derived;

    // The module without a summary that this name, or its type or kind, may come from.
    const char *opaque_module;
    struct Pending *pending; // private to semantic analysis
};

typedef enum {
    SCOPE_FILE,
    SCOPE_MODULE,    // also a submodule, whose parent scope is the module that it extends
    SCOPE_PROGRAM,   // also block data
    SCOPE_PROCEDURE, // also an interface body
    SCOPE_BLOCK,
    SCOPE_CONSTRUCT, // associate names, loop indices, the dummies of a statement function
} ScopeKind;

typedef struct {
    int integer, real, double_precision; // logical is as integer
} DefaultKinds;

// Also the UnitInfo of every Unit.
struct Scope {
    ScopeKind kind;
    const char *name;
    Scope *parent;
    Unit *unit;        // itself, or the one that holds the block or construct
    Stmt *construct;   // of a block or construct
    Symbol *procedure; // of a SCOPE_PROCEDURE
    // Its own entities, in the order of first mention: dummies, the result, what is declared, and
    // then what is typed implicitly. Contained procedures and interface bodies are among them.
    SymbolList symbols;
    int first_executable; // in the unit's or block's body; its count if there is none
    bool is_device_code;  // of a kernel or a procedure that may run on the device, or inside one
    bool saves_all;       // a `save` statement without a list
    bool needs_dim3;      // host code here uses type dim3 with no module that provides it
    DefaultKinds kinds;
    VEC(OmpRegion *) openmp; // of a unit, outermost first

    // Modules.
    bool is_imported;   // from a summary, or built in
    bool is_library;    // one of cufc's own, whose names give way to the user's
    bool is_intrinsic;  // built in
    bool has_cuda;      // it, or a module that it uses, has CUDA data or device code
    const char *digest; // 16 hexadecimal digits: a hash of its summary and those that it uses

    struct Names *names; // private to semantic analysis
};

struct UnitInfo {
    Scope *scope;
    Symbol *symbol; // of a procedure
    VEC(Fix) fixes;
    const char *fault; // under -stdpar: why the device cannot run this routine, or NULL
    bool is_redundant; // an interface body for a procedure whose definition is at hand
};

bool symbol_has(const Symbol *symbol, AttrKind attribute);

// Whether it is allocatable or a pointer.
bool symbol_is_indirect(const Symbol *symbol);

// Whether it is declared in the specification part of a module or submodule.
bool symbol_is_module_entity(const Symbol *symbol);

// Whether its own module makes it public.
bool symbol_is_public(const Symbol *symbol);

// Whether it outlives a call: in a module, main program or common block, saved, or initialised.
bool symbol_is_saved(const Symbol *symbol);

// An explicit-shape local or result whose bounds are not all constant.
bool symbol_is_automatic(const Symbol *symbol);

// The number of elements, or NOT_CONSTANT.
int64_t symbol_size(const Symbol *symbol);

// Whether a declared lower bound is a constant. Dimensions count from 0.
bool symbol_lower_bound(const Symbol *symbol, int dimension, int64_t *bound);

// Whether its elements are sure to be adjacent.
bool symbol_is_contiguous(const Symbol *symbol);
// Whether it is a dummy such as `a(1)`, `a(m, 1)` or `a(0:1)`, as old programs write for `a(*)`.
bool symbol_may_be_open_ended(const Symbol *symbol);

// Whether calls of it apply to arrays element by element.
bool symbol_is_elemental(const Symbol *procedure);

// Whether it is declared pure, or elemental and not impure.
bool symbol_is_pure(const Symbol *procedure);

// Whether it is an external procedure: its definition, an interface body or a mere declaration.
// Accepts NULL.
bool symbol_is_external(const Symbol *symbol);

// Whether it is one that host objects know by its Fortran name.
bool has_fortran_linkage(const Symbol *symbol);

// Whether it is known only by a bind(c) interface body. Such a kernel has no stub: each file that
// launches it, or passes it to a procedure, gets a launcher of its own.
bool kernel_is_foreign(const Symbol *kernel);

// Whether it is a generic of kernels that is private only by default, which nvfortran still gives
// to an `only` list. Accepts NULL.
bool is_unexported_kernel(const Symbol *generic);

// Which dummy of a binding or procedure component takes the object, or -1. Accepts NULL.
int passed_object_position(const Symbol *binding);

// Whether host code cannot touch it: device, constant, shared or thread memory.
bool space_is_device(MemorySpace space);
const char *space_spelling(MemorySpace space);

// The innermost module, program or procedure.
Scope *scope_unit(const Scope *scope);

// The module or submodule around it, or NULL.
Scope *scope_module(const Scope *scope);

// Whether `inner` is `outer` or lies within it.
bool scope_contains(const Scope *outer, const Scope *inner);

// What an interned name means in a scope, or NULL. Declares nothing, and finds no intrinsics.
Symbol *scope_find(Scope *scope, const char *name);

// A stand-in for a name that a module without a summary may provide, or NULL if none can.
Symbol *scope_find_opaque(Scope *scope, const char *name);

// The module of one of the scope's use statements; NULL if it has no summary.
Scope *scope_used_module(Scope *scope, const Stmt *use);

// A name by which the scope sees the symbol, after renames; NULL if it cannot.
const char *scope_name_of(Scope *scope, const Symbol *symbol);

#endif
