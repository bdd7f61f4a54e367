// What nvfortran accepts and gfortran does not, as later stages see it.
//
// An extension in an expression becomes the standard Value that it means, with `is_extension` set.
// Any other becomes a Fix: a small edit that makes the source standard, like a compiler's fix-it
// hint. Source that gfortran accepts gets neither, but for what docs/extensions.md names.
#ifndef CUFC_SEMA_FORTRAN_EXTENSIONS_FIXES_H
#define CUFC_SEMA_FORTRAN_EXTENSIONS_FIXES_H

#include "sema/fortran/names/symbol.h"

typedef enum {
    FIX_REPLACE, // `span` of the statement becomes `text`
    FIX_REMOVE,  // the statement goes, but for its label
    FIX_BEFORE,  // `text` is lines that go above the statement
    FIX_AFTER,
    FIX_USE,     // the unit gets `use text`
    FIX_DECLARE, // the unit's specification part gets `text`
    FIX_START,   // `text` runs first in the unit
    FIX_FLAG,    // gfortran gets the flag `text`
    FIX_ALIAS,   // external_alias(text) stands for the external procedure `text`
} FixKind;

struct Fix {
    FixKind kind;
    const Stmt *stmt;
    Span span;
    const char *text;
};

// The name that stands for a module's, which may also be that of something in the module. It
// depends only on the module, so that all files agree on it.
const char *module_spelling(Scope *module);

// A name for an external procedure under which gfortran knows nothing of it.
const char *external_alias(const char *name);

// The public entity of this name in the modules that the scope's file uses, directly or not. NULL
// unless there is exactly one.
const Symbol *find_in_any_module(const Scope *scope, const char *name);

// "external" or "intrinsic" for a function that has only been given a type; otherwise NULL.
const char *implied_attribute(const Symbol *symbol);

// Whether an interface must do without bind(c). The objects that use it then get the C name by a
// renaming of the symbol.
bool loses_binding(const Symbol *procedure);

// The first binding that this one overrides, if gfortran would refuse their differences; or NULL.
const Symbol *loosely_overridden(const Symbol *binding);

// Whether a dummy points at only some of the types that the overridden procedure's does.
bool is_narrower_pointer(const Symbol *own, const Symbol *first);

// Whether the unit or its host has statements that only gfortran understands, which may declare
// anything.
bool has_unparsed(const Unit *unit);

#endif
