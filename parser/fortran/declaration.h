// The parts of Fortran specification statements.
#ifndef CUFC_PARSER_FORTRAN_DECLARATION_H
#define CUFC_PARSER_FORTRAN_DECLARATION_H

#include "parser/fortran/expr.h"

#include <stdint.h>

// A name and where it stands. Generic specifications are names too: "operator(+)",
// "assignment(=)", "write(formatted)"; so is a common block in a list, as "/block/".
typedef struct {
    const char *name;
    Span span;
} Name;

typedef VEC(Name) NameList;

// X(ENUMERATOR, spelling): the attributes of entities and types, and the prefixes of procedures.
#define ATTRIBUTES(X)                                                                              \
    X(ABSTRACT, "abstract")                                                                        \
    X(ALLOCATABLE, "allocatable")                                                                  \
    X(ASYNCHRONOUS, "asynchronous")                                                                \
    X(AUTOMATIC, "automatic")                                                                      \
    X(BIND, "bind")                                                                                \
    X(CODIMENSION, "codimension")                                                                  \
    X(CONTIGUOUS, "contiguous")                                                                    \
    X(DEFERRED, "deferred")                                                                        \
    X(DIMENSION, "dimension")                                                                      \
    X(EXTENDS, "extends")                                                                          \
    X(EXTERNAL, "external")                                                                        \
    X(INTENT, "intent")                                                                            \
    X(INTRINSIC, "intrinsic")                                                                      \
    X(KIND, "kind")                                                                                \
    X(LEN, "len")                                                                                  \
    X(NON_OVERRIDABLE, "non_overridable")                                                          \
    X(NOPASS, "nopass")                                                                            \
    X(OPTIONAL, "optional")                                                                        \
    X(PARAMETER, "parameter")                                                                      \
    X(PASS, "pass")                                                                                \
    X(POINTER, "pointer")                                                                          \
    X(PRIVATE, "private")                                                                          \
    X(PROTECTED, "protected")                                                                      \
    X(PUBLIC, "public")                                                                            \
    X(SAVE, "save")                                                                                \
    X(STATIC, "static")                                                                            \
    X(TARGET, "target")                                                                            \
    X(VALUE, "value")                                                                              \
    X(VOLATILE, "volatile")                                                                        \
    X(CONSTANT, "constant")                                                                        \
    X(DEVICE, "device")                                                                            \
    X(MANAGED, "managed")                                                                          \
    X(PINNED, "pinned")                                                                            \
    X(SHARED, "shared")                                                                            \
    X(TEXTURE, "texture")                                                                          \
    X(UNIFIED, "unified")                                                                          \
    X(GLOBAL, "global")                                                                            \
    X(GRID_GLOBAL, "grid_global")                                                                  \
    X(HOST, "host")                                                                                \
    X(LAUNCH_BOUNDS, "launch_bounds")                                                              \
    X(CLUSTER_DIMS, "cluster_dims")                                                                \
    X(ELEMENTAL, "elemental")                                                                      \
    X(IMPURE, "impure")                                                                            \
    X(MODULE, "module")                                                                            \
    X(NON_RECURSIVE, "non_recursive")                                                              \
    X(PURE, "pure")                                                                                \
    X(RECURSIVE, "recursive")

#define ATTRIBUTE_ENUMERATOR(NAME, spelling) ATTR_##NAME,
typedef enum { ATTRIBUTES(ATTRIBUTE_ENUMERATOR) ATTR_COUNT } AttrKind;
#undef ATTRIBUTE_ENUMERATOR

typedef uint64_t AttrSet;
#define ATTR_BIT(kind) ((AttrSet)1 << (kind))

typedef enum { INTENT_NONE, INTENT_IN, INTENT_OUT, INTENT_INOUT } Intent;

// An array specification has one expression for each dimension: `n`, EXPR_RANGE (`l:u`, `l:`, `:`,
// `l:*`), EXPR_STAR or EXPR_ANY_RANK.
typedef ExprList ArraySpec;

typedef struct {
    AttrKind kind;
    // Without the comma before it. The members of `attributes(host, device)` share that whole span.
    Span span;
    Intent intent;
    const char *name; // extends(name), pass(name)
    // The ArraySpec of dimension and codimension, the arguments of launch_bounds and cluster_dims,
    // or the `name=` of bind.
    ExprList values;
} AttrSpec;

typedef struct {
    AttrSet set;
    VEC(AttrSpec) list; // in source order
} Attributes;

// One declared name: `name(shape)[coshape]*length = initial`.
typedef struct {
    const char *name;
    Span span, name_span;
    ArraySpec shape, coshape;
    Span shape_span; // with its parentheses
    Expr *length;
    Expr *initial;        // after `=` or `=>`; the values of old-style `/1, 2/` are in `data`
    bool pointer_initial; // `=>`: also a binding's procedure, as an EXPR_NAME
    ExprList data;
} Entity;

typedef VEC(Entity) EntityList;

typedef struct {
    TypeSpec *type; // NULL in an attribute statement
    Attributes attributes;
    EntityList entities;
} Declaration;

// `local => remote`; both are the same for a plain name in an only list.
typedef struct {
    const char *local, *remote;
    Span span;
} UseItem;

typedef enum { NATURE_ANY, NATURE_INTRINSIC, NATURE_NON_INTRINSIC } ModuleNature;

typedef struct {
    Name module;
    ModuleNature nature;
    bool only;
    VEC(UseItem) items;
} Use;

typedef struct {
    TypeSpec *type;
    uint32_t letters; // bit 0 is `a`
} ImplicitRule;

// One group of a common, namelist, equivalence, data or Cray pointer statement.
typedef struct {
    const char *name;    // the common block (NULL if blank), namelist group or Cray pointer
    EntityList entities; // the members of a common block or namelist; the one pointee
    ExprList objects;    // of equivalence and data
    ExprList values;     // of data; `3*1.0` is an OP_MULTIPLY whose left is the repeat count
    Span span;
} Group;

// The first statement of a program unit, or an entry statement.
typedef struct {
    Name name;           // NULL for a nameless block data
    Attributes prefixes; // with ATTR_BIND and the CUDA attributes
    TypeSpec *type;      // a function's type among its prefixes
    NameList dummies;    // "*" for an alternate return
    Span dummies_span;   // with the parentheses; empty, just after the name, without them
    Name result;
    const char *ancestor, *parent; // submodule (ancestor:parent)
} Heading;

const char *attribute_spelling(AttrKind kind);

// NULL if it is not there.
const AttrSpec *attribute_find(const Attributes *attributes, AttrKind kind);

#endif
