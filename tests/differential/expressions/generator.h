// A seeded generator of random Fortran whose meaning the standard and IEEE arithmetic settle.
#ifndef CUFC_TESTS_GENERATOR_H
#define CUFC_TESTS_GENERATOR_H

#include <glib.h>
#include <stdbool.h>

// The class is 'i', 'r', 'z' (complex) or 'l'.
typedef struct {
    char class;
    int kind;
} Type;

// No variable ever exceeds this magnitude.
enum { VARIABLE_BOUND = 100 };

// Every string below lives as long as the generator.
typedef struct {
    GRand *random;
    GStringChunk *strings;
    int loop_depth; // the indices k1, k2... up to this one may be used
    int labels;     // statement labels and construct names given out so far
} Generator;

int pick(Generator *generator, int count);
const char *keep(Generator *generator, const char *format, ...) G_GNUC_PRINTF(2, 3);

// `class` may also be '?' for any class.
Type random_type(Generator *generator, char class);

// An expression that every conforming compiler evaluates to the same bits, given that it does not
// fuse multiplications with additions.
const char *exact_expression(Generator *generator, Type type, int depth);

// One library function of exact arguments, which may be a few units in the last place out.
const char *rounded_expression(Generator *generator, Type type, int depth);

// Replaces the holes of a pattern (see expressions.c) by expressions no larger than VARIABLE_BOUND.
const char *fill_pattern(Generator *generator, const char *pattern, int depth);

// Appends lines of Fortran that change the variables.
void random_statements(Generator *generator, int count, int depth, GString *out);

#endif
