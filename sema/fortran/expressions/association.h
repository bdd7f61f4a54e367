// Fortran's rules on which designators may name the same storage. They go by the attributes of the
// names alone, and so also hold for the host's variables, which the IR sees only as inputs.
#ifndef CUFC_SEMA_FORTRAN_EXPRESSIONS_ASSOCIATION_H
#define CUFC_SEMA_FORTRAN_EXPRESSIONS_ASSOCIATION_H

#include "sema/fortran/expressions/value.h"

// One name of a designator, with its subscripts if it has any.
typedef struct {
    const Symbol *symbol;
    const Subscript *subscripts;
} Link;

enum { MOST_LINKS = 16 };

typedef struct {
    struct {
        Link items[MOST_LINKS];
        int count;
    } links;
    bool is_partial; // it ends in a substring or a complex part
    bool has_more;   // it has more links, which may include a pointer
} Path;

Path path_of(const Value *designator, bool follows_associates);
bool has_pointer_from(const Path *path, int first);
// The number of names that both start with.
int common_links(const Path *left, const Path *right);

// Whether they are written alike. Accepts NULL.
bool same_value(const Value *left, const Value *right);

// Whether two designators may have memory in common, whatever their subscripts.
bool may_share_storage(const Value *left, const Value *right);

// Whether it calls a function that is not declared pure.
bool value_has_side_effect(const Value *value);

#endif
