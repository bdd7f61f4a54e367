// A seeded generator of procedures with parallel regions, in Fortran and C. Each is also a serial
// program whose results its regions must reproduce. All values are small integers, so arithmetic is
// exact in any order and any type.
#ifndef CUFC_TESTS_REGIONS_GENERATOR_H
#define CUFC_TESTS_REGIONS_GENERATOR_H

#include <glib.h>
#include <stdbool.h>

typedef enum { CUF, PRAGMA, PARALLEL, KERNELS, SERIAL, CONCURRENT } Directive;

// Sets of the indices i, j and k have these bits. Each dimension of an array belongs to one.
enum { I = 1, J = 2, K = 4, INDICES = 3, SCALARS = 4, ARRAYS = 9 };

typedef enum { INTEGER, LONG, DOUBLE, FLOAT, LOGICAL, TYPES } Type;

// What a region does with a scalar: the rows of the manual's table of host variables.
typedef enum { READ_ONLY, REDUCTION, FLAG, TEMPORARY, CARRIED } Role;

typedef struct {
    const char *name;      // as regions spell it
    const char *host_name; // the same memory, as the rest of the procedure spells it
    const char *outside;   // as the caller spells it, or NULL if it cannot rely on the value
    Type type;
    bool fits_clause; // a whole variable, and neither a pointer nor an associate name
} Scalar;

typedef struct {
    Role role;
    const char *operation; // of a reduction, as Fortran's clause spells it
    bool has_clause;       // `reduction` or `private`
    bool is_assigned;      // a temporary that this iteration has certainly assigned
    bool is_frozen;        // an enclosing parallel loop's temporary, which this one only reads
} Use;

typedef struct {
    const char *name;
    unsigned indices;
    bool is_real, is_target;
    const char *alias; // a second way to the same elements, or NULL
    int alias_shift;   // added to its first subscript
    bool is_written;   // by the nest in hand, perhaps
    bool is_reflected; // an iteration of that nest owns element n + 1 - i
} Array;

// What holds at one place in a loop's body. A construct restores it when it ends.
typedef struct {
    unsigned active;      // the indices of the enclosing loops
    unsigned independent; // those of loops whose iterations are kept apart
    unsigned claimed;     // those of which a directive says so
    bool on_device, may_exit;
    int depth; // of constructs
    const char
        *private_value; // a value in a private array or structure that has been filled, or NULL
    Use uses[SCALARS];
} Scope;

typedef struct {
    GRand *random;
    GStringChunk *strings; // every text lives as long as the generator
    const char *language;  // as the command line names it
    bool in_c;
    bool is_openmp; // PARALLEL is then spelled `target`, and leaves nothing to be inferred

    // Of the procedure in hand.
    Scalar scalars[SCALARS];
    Array arrays[ARRAYS];
    int regions;
    bool may_be_refused;   // a directive loop carries a scalar
    bool declares_indices; // C's loops do
    bool may_use_aliases;  // the host statement in hand

    // Of the nest in hand.
    Directive directive;
    bool has_teams;         // it is all of an OpenMP region
    unsigned outermost;     // the indices of its first loop, or collapsed loops
    int dependences;        // that may still be put into loops that claim nothing
    bool is_ordered;        // "the last iteration" has a meaning
    const char *privatised; // the procedure's array or structure that it uses as a temporary
    bool has_inner_vector;  // a loop or a routine inside it says `vector`
    Scope scope;
} Generator;

// ---- text.c ----

int pick(Generator *g, int count);
bool one_in(Generator *g, int count);
const char *keep(Generator *g, const char *format, ...) G_GNUC_PRINTF(2, 3);
// One of the alternatives between the semicolons of `list`.
const char *one_of(Generator *g, const char *list);
const char *indented(Generator *g, const char *lines);

// Expands the pattern of the language in hand, from left to right, and returns NULL if there is
// none. `$1`... are the arguments. `@E` is an integer expression, `@V` one below 97 in size, `@C` a
// condition, `@N` a digit and `@B` some indented statements.
#define SAY(g, fortran, c, ...)                                                                    \
    expand(g, (g)->in_c ? (c) : (fortran), (const char *[]){__VA_ARGS__})
#define FILL(g, pattern, ...) expand(g, pattern, (const char *[]){__VA_ARGS__})
const char *expand(Generator *g, const char *pattern, const char *const *arguments);

// The main program, which calls each seed's procedure and reports on it.
void add_call(Generator *g, GString *calls, int seed, const char *call);
void print_calls(bool in_c, const GString *calls);

// ---- data.c ----

extern const char *const INDEX_NAMES[INDICES], *const EXTENT_NAMES[INDICES];

// Chooses the variables, and returns the text of a procedure round what `body` then makes of them.
// `call` gets the lines that call it and report on the scalars that it leaves.
const char *procedure(Generator *g, int seed, const char *(*body)(Generator *), const char **call);
// An integer expression in the scalar's type, and the scalar as an integer.
const char *converted(Generator *g, const Scalar *scalar, const char *value);
const char *scalar_value(Generator *g, const Scalar *scalar, const char *name);
// Assigns a new value to the scalar, spelled `name`.
const char *assignment(Generator *g, const Scalar *scalar, const char *name, bool is_constant);

// ---- expressions.c ----

const char *expression(Generator *g, int depth);
const char *condition(Generator *g);
// An array that the iteration may write, with a dimension for each of `indices`; or NULL.
const Array *writable_array(Generator *g, unsigned indices);
// A scalar that the scope may read, as an integer; or NULL.
const char *readable_scalar(Generator *g);
const char *subscript(Generator *g, const Array *array, int index);
// An element; or a section, of n or m elements in the dimensions of `ranges`.
const char *element(Generator *g, const Array *array, unsigned ranges);
// Likewise as the three arguments that the routines in the support files take.
const char *element_arguments(Generator *g, const Array *array);

// ---- statements.c ----

const char *statements(Generator *g, int count);
// Gives the reduction one of the operators that its type has.
void choose_operator(Generator *g, int scalar);
const char *clause_operator(const Generator *g, const char *operation);

// ---- arrays.c ----

const char *host_array_statement(Generator *g);

// ---- loops.c ----

// What starts a directive of OpenACC or OpenMP.
const char *sentinel(const Generator *g);
// A loop inside a nest, or NULL if every index is taken.
const char *inner_loop(Generator *g);
// An outermost loop, with its directive.
const char *nest(Generator *g);
// Of the scalars' roles in the scope in hand; each clause follows a blank.
const char *scalar_clauses(Generator *g, const char *reduce, const char *private);

// ---- regions.c ----

const char *region(Generator *g, Directive directive);

// ---- idioms.c ----

// Like procedure(), of loops that each get a mapping of their own.
const char *idiom_procedure(Generator *g, int seed, const char **call);

// ---- sequences.c ----

// As procedure(), but of many simple loops in a row.
const char *sequence_procedure(Generator *g, int seed, const char **call);

#endif
