// Fortran types, and their layout as gfortran has it.
#ifndef CUFC_SEMA_FORTRAN_TYPES_TYPE_H
#define CUFC_SEMA_FORTRAN_TYPES_TYPE_H

#include "parser/fortran/ast.h"
#include "sema/fortran/types/descriptor.h"

typedef struct Symbol Symbol;
typedef struct Scope Scope;
typedef struct DerivedType DerivedType;
typedef VEC(Symbol *) SymbolList;

enum { MAX_RANK = 15, RANK_ASSUMED = -1, RANK_UNKNOWN = -2 };

// In the place of a length, an extent or a size that is not a constant.
enum { NOT_CONSTANT = -1 };

typedef enum {
    TYPE_UNKNOWN, // only in host code: from a module without a summary, or for gfortran to refuse
    TYPE_INTEGER,
    TYPE_REAL,
    TYPE_COMPLEX,
    TYPE_LOGICAL,
    TYPE_CHARACTER,
    TYPE_DERIVED,
    TYPE_ANY,  // type(*), or class(*) when polymorphic
    TYPE_NONE, // of a subroutine or its call
} TypeClass;

// Small enough to pass by value.
typedef struct {
    TypeClass class : 8;
    bool polymorphic;
    int16_t kind; // bytes (of one part, if complex); 0 when unknown, which device code never has
    int length;   // of a character type; NOT_CONSTANT also if it does not fit
    DerivedType *derived;
} Type;

struct DerivedType {
    const char *name;
    Location at;
    Scope *scope;           // where it is defined
    const Stmt *definition; // its STMT_TYPE_DEFINITION
    AttrSet attributes;
    bool is_sequence;
    bool is_partial; // it has type parameters, or a parent or components that are not known
    DerivedType *parent;
    // A sequence or bind(c) type, such as dim3, may have several definitions. All lead to this one.
    DerivedType *canonical;
    // In storage order. In an extension the first is the parent, under the parent's name;
    // inherited components are not repeated.
    SymbolList components;
    SymbolList bindings;      // its own SYMBOL_BINDINGs and SYMBOL_GENERICs
    bool has_finalizer;       // of its own
    GHashTable *members;      // components and bindings by name
    unsigned traits;          // cached; see type_has()
    bool is_host_only;        // cached: a component is polymorphic or has a deferred length
    int64_t bytes, alignment; // cached; see type_bytes()
};

// What a type holds, in its own components or, at any depth, in those that it stores or owns
// (components that are not pointers).
typedef enum {
    HAS_DEVICE_COMPONENT = 1 << 0,  // allocatable or pointer
    HAS_MANAGED_COMPONENT = 1 << 1, // declared so, not through -gpu=managed
    HAS_PINNED_COMPONENT = 1 << 2,
    HAS_ALLOCATABLE_COMPONENT = 1 << 3,
    HAS_POINTER_COMPONENT = 1 << 4,
    HAS_DEFAULT_VALUE = 1 << 5,
    HAS_FINALIZER = 1 << 6,
    HAS_POLYMORPHIC_COMPONENT = 1 << 7,
    HAS_RECURSIVE_COMPONENT = 1 << 8, // allocatable, of its own type and not polymorphic
} TypeTrait;

// Whether it has any of the traits, which may be joined by `|`.
bool type_has(Type type, unsigned traits);

Type type_make(TypeClass class, int kind);
Type type_character(int64_t length);

// As in gfortran's descriptors; 0 for a type that is not known.
DescriptorType type_code(Type type);
Type type_derived(DerivedType *derived);

bool type_is_numeric(Type type);
bool type_is_known(Type type); // its kind too

// Same class and kind, or the same derived type. Lengths and polymorphism do not count.
bool type_equal(Type left, Type right);
bool type_extends(const DerivedType *type, const DerivedType *ancestor); // or is it

// What the operands of a numeric or logical operator are converted to.
Type type_common(Type left, Type right);

// Whether it is the derived type of this name, such as "dim3", "c_ptr" or "c_devptr".
bool type_is_named(Type type, const char *name);

// NOT_CONSTANT when the size is not known.
int64_t type_bytes(Type type);
int64_t type_alignment(Type type);

// Likewise for the declared type, even if only the host can hold it. Sets the components' offsets.
int64_t type_stored_bytes(Type type);

// As in a declaration: "real(8)", "type(cell)", "character(len=*)".
const char *type_spelling(Type type);

#endif
