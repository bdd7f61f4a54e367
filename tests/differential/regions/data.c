// The variables of a procedure: their types, where they live, and the aliases that reach them.
#include "generator.h"

#include <string.h>

const char *const INDEX_NAMES[INDICES] = {"i", "j", "k"};
const char *const EXTENT_NAMES[INDICES] = {"n", "m", "l"};

// As in the support files. `marks`, which routines use as module data, must be last.
static const Array ALL_ARRAYS[ARRAYS] = {
    {.name = "a", .indices = I | J},     {.name = "b", .indices = I | J},
    {.name = "c", .indices = I | J},     {.name = "r", .indices = I | J, .is_real = true},
    {.name = "u", .indices = I},         {.name = "v", .indices = J},
    {.name = "g", .indices = I | J | K}, {.name = "h", .indices = I | J | K},
    {.name = "marks", .indices = I | J},
};
enum { ARRAYS_WITH_ALIASES = 3 };

static const struct {
    const char *fortran, *c, *conversion;
} TYPE_NAMES[TYPES] = {
    [INTEGER] = {"integer", "int", "$1"},         [LONG] = {"integer(8)", "long", "int($1, 8)"},
    [DOUBLE] = {"real(8)", "double", "dble($1)"}, [FLOAT] = {"real", "float", "real($1)"},
    [LOGICAL] = {"logical", "_Bool", NULL},
};

// The pieces of a procedure's text, each of which grows as variables are chosen.
typedef struct {
    const char *dummies, *actuals, *components, *declarations, *setup, *associations;
} Parts;

static void add(Generator *g, const char **part, const char *text)
{
    *part = keep(g, "%s%s", *part, text);
}

const char *converted(Generator *g, const Scalar *scalar, const char *value)
{
    return SAY(g, TYPE_NAMES[scalar->type].conversion, "($1)", value);
}

const char *scalar_value(Generator *g, const Scalar *scalar, const char *name)
{
    return scalar->type == INTEGER
               ? name
               : SAY(g, scalar->type == LOGICAL ? "merge(1, 0, $1)" : "int($1)", "(int)$1", name);
}

const char *assignment(Generator *g, const Scalar *scalar, const char *name, bool is_constant)
{
    const char *value = scalar->type == LOGICAL
                            ? SAY(g, is_constant ? ".true." : "@C", is_constant ? "1" : "@C", NULL)
                        : is_constant ? "7"
                                      : FILL(g, "@V", NULL);
    return SAY(g, "$1 = $2\n", "$1 = $2;\n", name, value);
}

static Scalar choose_scalar(Generator *g, int number, Parts *parts)
{
    enum { GLOBAL, DUMMY, COMPONENT, SAVED, POINTER, ASSOCIATE, HOMES = 10 }; // the rest are local
    int home = pick(g, HOMES);
    Scalar scalar = {.name = keep(g, "s%d", number), .fits_clause = true};
    scalar.type = home <= DUMMY || one_in(g, 2) ? INTEGER : (Type)pick(g, TYPES);
    const char *type = g->in_c ? TYPE_NAMES[scalar.type].c : TYPE_NAMES[scalar.type].fortran;
    const char *global = keep(g, "global%d", number);
    if (home == GLOBAL) {
        scalar.name = scalar.outside = global;
    } else if (home == DUMMY) {
        add(g, &parts->dummies, SAY(g, ", $1", ", int $1", scalar.name));
        add(g, &parts->actuals, keep(g, ", %s", global));
        add(g, &parts->declarations, SAY(g, "integer :: $1\n", "", scalar.name));
        scalar.outside = global;
    } else if (home == COMPONENT) {
        add(g, &parts->components, SAY(g, "  $1 :: $2\n", "  $1 $2;\n", type, scalar.name));
        scalar.name = SAY(g, "o%$1", "o.$1", scalar.name);
        scalar.fits_clause = false;
    } else if (!g->in_c && (home == POINTER || home == ASSOCIATE)) {
        scalar.host_name = keep(g, "t%d", number);
        scalar.fits_clause = false;
        add(g, &parts->declarations,
            SAY(g, home == POINTER ? "$1, target :: $2\n$1, pointer :: $3\n" : "$1 :: $2\n", NULL,
                type, scalar.host_name, scalar.name));
        add(g, home == POINTER ? &parts->setup : &parts->associations,
            keep(g, home == POINTER ? "%s => %s\n" : ", %s => %s", scalar.name, scalar.host_name));
    } else {
        add(g, &parts->declarations,
            SAY(g, home == SAVED ? "$1, save :: $2\n" : "$1 :: $2\n",
                home == SAVED ? "static $1 $2;\n" : "$1 $2;\n", type, scalar.name));
    }
    scalar.host_name = scalar.host_name ? scalar.host_name : scalar.name;
    add(g, &parts->setup, assignment(g, &scalar, scalar.host_name, true));
    return scalar;
}

static void choose_form(Generator *g, Array *array, Parts *parts)
{
    enum { POINTER, COMPONENT, ASSOCIATE, TARGET_DUMMY, ALIASES = 9 }; // the rest have none
    int alias = pick(g, ALIASES);
    const char *name = array->name;
    array->is_target = alias <= TARGET_DUMMY;
    if (alias == TARGET_DUMMY || one_in(g, 2)) {
        add(g, &parts->dummies,
            SAY(g, ", $1", alias > TARGET_DUMMY ? ", row *restrict $1" : ", row *$1", name));
        add(g, &parts->actuals, keep(g, ", %s", name));
        const char *shape = alias == TARGET_DUMMY ? "0:, 0:" : one_of(g, "0:, 0:;0:n + 1, 0:m + 1");
        add(g, &parts->declarations,
            SAY(g, "integer$1 DEVICE :: $2($3)\n", "", alias <= TARGET_DUMMY ? ", target" : "",
                name, shape));
    }
    if (alias == POINTER) {
        array->alias = keep(g, "p%s", name);
        array->alias_shift = g->in_c ? 0 : 5 * pick(g, 2);
        add(g, &parts->declarations,
            SAY(g, "integer, pointer DEVICE :: $1(:, :)\n", "row *$1;\n", array->alias));
        add(g, &parts->setup,
            SAY(g, array->alias_shift ? "$1(5:, 0:) => $2\n" : "$1 => $2\n", "$1 = $2;\n",
                array->alias, name));
    } else if (alias == COMPONENT) {
        array->alias = SAY(g, "fields%$1", "fields.$1", name);
        add(g, &parts->setup, SAY(g, "$1 => $2\n", "$1 = $2;\n", array->alias, name));
    } else if (alias == ASSOCIATE && !g->in_c) {
        array->alias = keep(g, "x%s", name);
        add(g, &parts->associations, keep(g, ", %s => %s", array->alias, name));
    } else if (alias == TARGET_DUMMY) {
        array->alias = keep(g, "same_%s", name);
        add(g, &parts->dummies, SAY(g, ", $1", ", row *$1", array->alias));
        add(g, &parts->actuals, keep(g, ", %s", name));
        add(g, &parts->declarations,
            SAY(g, "integer, target DEVICE :: $1(0:, 0:)\n", "", array->alias));
    }
}

static const char *after_comma(const char *list)
{
    return *list ? list + 2 : list;
}

const char *procedure(Generator *g, int seed, const char *(*body)(Generator *), const char **call)
{
    Parts parts = {"", "", "", "", "", ""};
    for (int k = 0; k < SCALARS; k++)
        g->scalars[k] = choose_scalar(g, k + 1, &parts);
    for (int k = 0; k < ARRAYS; k++) {
        g->arrays[k] = ALL_ARRAYS[k];
        if (k < ARRAYS_WITH_ALIASES)
            choose_form(g, &g->arrays[k], &parts);
    }
    const char *lines = body(g), *name = keep(g, "case_%d", seed);
    if (*parts.associations)
        lines = keep(g, "associate (%s)\n%send associate\n", after_comma(parts.associations),
                     indented(g, lines));
    if (*parts.components)
        add(g, &parts.declarations,
            SAY(g, "type record\n$1end type\ntype(record) :: o\n", "struct {\n$1} o;\n",
                parts.components));
    add(g, &parts.declarations,
        SAY(g, "type(views) :: fields\ntype(pair) :: q\ninteger :: i, j, k, z, trip, sweep, w(l)\n",
            "views fields = {0};\npair q = {0};\nint i = 0, j = 0, k = 0, trip, w[NZ];\n", NULL));

    if (strstr(lines, "call show"))
        lines = keep(g, "%scontains\nsubroutine show\n  call note(%s)\nend subroutine\n", lines,
                     scalar_value(g, g->scalars, g->scalars->host_name));

    *call = SAY(g, "call $1($2)\n", "$1($2);\n", name, after_comma(parts.actuals));
    for (int k = 0; k < SCALARS; k++)
        if (g->scalars[k].outside)
            add(g, call, SAY(g, "call note($1)\n", "note($1);\n", g->scalars[k].outside));
    return SAY(g, "subroutine $1($2)\n$3end subroutine\n", "static void $1($2)\n{\n$3}\n", name,
               after_comma(parts.dummies),
               indented(g, keep(g, "%s%s%s", parts.declarations, parts.setup, lines)));
}
