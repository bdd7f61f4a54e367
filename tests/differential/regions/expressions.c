// Integer expressions, conditions and array elements.
//
// Iterations stay independent by one rule: in each dimension that belongs to an independent loop,
// an array that the nest writes always has the same subscript, which is that loop's index.
#include "generator.h"

#include <string.h>

// Whether to break that rule once, in loops for which the compiler must find the dependence.
static bool adds_dependence(Generator *g, unsigned indices)
{
    if (!g->dependences || (indices & g->scope.claimed) || !one_in(g, 3))
        return false;
    g->dependences--;
    return true;
}

static const char *active_index(Generator *g)
{
    for (int tries = 0; tries < 8; tries++) {
        int index = pick(g, INDICES);
        if (g->scope.active >> index & 1)
            return INDEX_NAMES[index];
    }
    return "2";
}

const char *subscript(Generator *g, const Array *array, int index)
{
    const char *name = INDEX_NAMES[index], *extent = EXTENT_NAMES[index];
    unsigned bit = 1U << index;
    if (array->is_written && (g->scope.independent & bit) && !adds_dependence(g, bit))
        return array->is_reflected ? keep(g, "%s + 1 - %s", extent, name) : name;
    if (!(g->scope.active & bit))
        return bit == I && (g->scope.active & J) && one_in(g, 3) ? "j" : one_of(g, "1;2;3");
    const char *form = one_of(g, "$1;$1;$1 - 1;$1 - 1;$1 + 1;$1 + 1;$2 + 1 - $1;($1 + 1)/2;2;$3");
    return FILL(g, form, name, extent, SAY(g, "1 + mod(2*$1, $2)", "1 + 2*$1 % $2", name, extent));
}

static const char *range(Generator *g, int index, int shift)
{
    int first = pick(g, 3) + shift;
    const char *last = keep(g, "%s + (%d)", EXTENT_NAMES[index], first - 1);
    return one_in(g, 6) ? keep(g, "%s:%d:-1", last, first) : keep(g, "%d:%s", first, last);
}

const char *element(Generator *g, const Array *array, unsigned ranges)
{
    bool by_alias = array->alias && !one_in(g, 3);
    const char *list = "";
    for (int index = 0; index < INDICES; index++) {
        if (!(array->indices >> index & 1))
            continue;
        int shift = by_alias && index == 0 ? array->alias_shift : 0;
        const char *next = ranges >> index & 1 ? range(g, index, shift)
                           : shift ? keep(g, "%s + %d", subscript(g, array, index), shift)
                                   : subscript(g, array, index);
        list = SAY(g, *list ? "$1, $2" : "$2", "[$2]$1", list, next);
    }
    return SAY(g, "$1($2)", "$1$2", by_alias ? array->alias : array->name, list);
}

const char *element_arguments(Generator *g, const Array *array)
{
    const char *first = subscript(g, array, 0), *second = subscript(g, array, 1);
    if (strcmp(array->name, "marks") == 0)
        return keep(g, "%s, %s", first, second);
    return keep(g, "%s, %s, %s", array->alias && one_in(g, 2) ? array->alias : array->name, first,
                second);
}

// C's device functions and pure procedures cannot write module data.
static const Array *any_array(Generator *g)
{
    return &g->arrays[pick(g, ARRAYS - (g->in_c || g->directive == CONCURRENT))];
}

const Array *writable_array(Generator *g, unsigned indices)
{
    for (int tries = 0; tries < 20; tries++) {
        const Array *array = any_array(g);
        unsigned lacking = g->scope.independent & ~array->indices;
        if (array->is_written && !(indices & ~array->indices) &&
            (!lacking || adds_dependence(g, lacking)))
            return array;
    }
    return NULL;
}

static const char *array_value(Generator *g)
{
    const Array *array = any_array(g);
    if (array->indices == (I | J) && !array->is_real && one_in(g, 4))
        return keep(g, strcmp(array->name, "marks") == 0 ? "marked(%s)" : "peek(%s)",
                    element_arguments(g, array));
    return SAY(g, array->is_real ? "int($1)" : "$1", array->is_real ? "(int)$1" : "$1",
               element(g, array, 0));
}

const char *readable_scalar(Generator *g)
{
    int number = pick(g, SCALARS);
    const Use *use = &g->scope.uses[number];
    if (use->role != READ_ONLY && (use->role != TEMPORARY || !use->is_assigned))
        return NULL;
    return scalar_value(g, &g->scalars[number], g->scalars[number].name);
}

static const char *leaf(Generator *g)
{
    int kind = pick(g, 10);
    const char *scalar = kind < 4 ? readable_scalar(g) : NULL;
    if (scalar)
        return scalar;
    if (!g->scope.on_device)
        return one_of(g, "1;2;5;n");
    if (g->scope.private_value && one_in(g, 2))
        return g->scope.private_value;
    if (kind == 4)
        return active_index(g);
    return kind == 5 ? keep(g, "scaled(%s)", active_index(g)) : array_value(g);
}

// A reduction's result stays below 2^24, so three levels of these cannot overflow.
const char *expression(Generator *g, int depth)
{
    if (depth == 0)
        return leaf(g);
    const char *left = expression(g, depth - 1), *right = expression(g, pick(g, depth));
    const char *form = one_of(g, "$1 + $2;$1 - ($2);2*($1) + $2;$1 + @N");
    return FILL(g, form, left, right);
}

const char *condition(Generator *g)
{
    switch (pick(g, 6)) {
    case 0:
        return SAY(g, "mod(@E, 3) == 0", "(@E) % 3 == 0", NULL);
    case 1:
        return FILL(g, "@E > @E", NULL);
    case 2:
        return SAY(g, "mod(@E, 29) == @N", "(@E) % 29 == @N", NULL);
    case 3:
        return FILL(g, "$1 == @N", active_index(g));
    case 4:
        return SAY(g, "@E > 40 .and. $1 < @N", "@E > 40 && $1 < @N", active_index(g));
    default:
        return FILL(g, "@E < 60", NULL);
    }
}
