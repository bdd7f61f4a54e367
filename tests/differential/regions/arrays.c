// Statements of host code on device arrays: expressions of every shape, reductions and
// transformations, where and forall, and loops over single elements.
//
// A shape is spelled by its extents, as "nm", "mn", "n", "m" or "".
#include "generator.h"

#include <string.h>

static const char *value(Generator *g, const char *shape, int depth);

// `count` different subscripts between 0 and count + 1, each with `shift` added.
static const char *range(Generator *g, const char *count, int shift)
{
    const char *form = one_of(g, "$2 + 1:$2 + $1;$2 + 1:$2 + $1;$2:$2 + $1 - 1;$2 + 2:$2 + $1 + 1;"
                                 "$2 + $1:$2 + 1:-1;$2 + order_$1;$2 + near_order_$1");
    const char *text = FILL(g, form, count, keep(g, "%d", shift));
    g_auto(GStrv) pieces = g_strsplit(text, "0 + ", -1);
    g_autofree char *plain = g_strjoinv("", pieces);
    return keep(g, "%s", plain);
}

// gfortran overlooks overlaps through aliases, so only ASSIGN and MASKED may use them.
static const char *section(Generator *g, const char *shape, bool is_integer)
{
    const Array *array = NULL;
    const unsigned needed = (strchr(shape, 'n') ? I : 0) | (strchr(shape, 'm') ? J : 0);
    while (!array || (array->indices & needed) != needed)
        array = &g->arrays[pick(g, one_in(g, 2) ? 2 : ARRAYS)];
    const bool is_aliased = array->alias && g->may_use_aliases && one_in(g, 2);
    const char *subscripts = "";
    for (int k = 0; k < INDICES; k++) {
        const int shift = is_aliased && k == 0 ? array->alias_shift : 0;
        if (array->indices >> k & 1)
            subscripts = keep(g, "%s, %s", subscripts,
                              needed >> k & 1 ? range(g, EXTENT_NAMES[k], shift)
                                              : keep(g, "%d", shift + 1 + pick(g, 3)));
    }
    const char *text = keep(g, "%s(%s)", is_aliased ? array->alias : array->name, subscripts + 2);
    return is_integer && array->is_real ? keep(g, "int(%s)", text) : text;
}

static const char *mask(Generator *g, const char *shape, int depth)
{
    return FILL(g, one_of(g, "$1 > 4@N;$1 < $2;mod($1, 3) == 0;$1 > 9@N;$1 > 20 .and. $2 < 70"),
                value(g, shape, depth), value(g, one_in(g, 2) ? shape : "", 0));
}

// $1 is an array, $2 a mask for it, and $3 the argument `dim` or nothing.
static const char *reduction(Generator *g, const char *shape, const char *dim, int depth)
{
    const char *form =
        one_of(g, "sum($1$3);sum($1$3, mask=$2);maxval($1$3);minval($1$3);count($2$3);"
                  "max(maxval($1$3, mask=$2), -5);merge(3, 4, any($2$3));"
                  "merge(3, 4, all($2$3));iparity($1$3);int(sum(dble($1)$3));"
                  "int(min(minval(real($1)$3, mask=$2), 500.));product(sign(1, $1 - 9)$3);"
                  "maxloc($1$3);minloc(dble($1)$3, mask=$2);maxloc($1$3, back=.true.);"
                  "findloc($1, 1@N$3)");
    const char *text = FILL(g, form, value(g, shape, depth), mask(g, shape, 0), dim);
    if (!*dim && strstr(form, "loc("))
        text = FILL(g, strlen(shape) == 1 ? "sum($1)" : "sum([1, 50]*$1)", text);
    return FILL(g, "mod($1, 97)", text);
}

static const char *transformation(Generator *g, const char *shape, int depth)
{
    const char *first = keep(g, "%.1s", shape), *other = *shape == 'n' ? "m" : "n";
    const char *same = value(g, shape, depth), *turned = keep(g, "%s%s", other, first);
    const char *dim = shape[1] ? one_of(g, "1;2") : "1";
    switch (pick(g, 7)) {
    case 0:
        return FILL(g,
                    one_of(g, "cshift($1, @N, $2);cshift($1, -4@N, $2);eoshift($1, -@N, dim=$2);"
                              "eoshift($1, step, 5, $2)"),
                    same, dim);
    case 1:
        if (shape[1])
            return FILL(g, "reshape($1, [$2, $3])", value(g, turned, depth), first, other);
        return FILL(g, "pack($1, $2, $3)", same, mask(g, shape, 0), value(g, shape, 0));
    case 2:
        if (shape[1])
            return FILL(g, "cshift($1, $2, 1)", same, value(g, other, 0));
        return FILL(g, "unpack($1, $2, $3)", same, mask(g, shape, 0), value(g, shape, 0));
    case 3:
        if (shape[1])
            return FILL(g, "mod(matmul($1, spread($2, 1, $3)), 97)", same, value(g, other, 0),
                        other);
        if (one_in(g, 2))
            return FILL(g, "mod(matmul($1, $2), 97)", value(g, other, 0), value(g, turned, depth));
        return FILL(g, "mod(matmul($1, $2), 97)", value(g, keep(g, "%s%s", first, other), depth),
                    value(g, other, 0));
    case 4:
        if (shape[1])
            return FILL(g, "spread($1, 2, $2)", value(g, first, depth), other);
        return reduction(g, turned, ", dim=1", depth);
    case 5:
        if (shape[1])
            return FILL(g, "spread($1, 1, $2)", value(g, other, depth), first);
        return reduction(g, keep(g, "%s%s", first, other), ", dim=2", depth);
    default:
        if (shape[1])
            return FILL(g, "transpose($1)", value(g, turned, depth));
        return FILL(g,
                    one_of(g, "[(mod(z*@N, 97), z=1, $1)];[(a(z, 2) - z, z=$1, 1, -1)];"
                              "[(mod(sum(b(z, :)), 97), z=1, $1)]"),
                    first);
    }
}

// Integers below 1,000 in size.
static const char *value(Generator *g, const char *shape, int depth)
{
    if (!*shape)
        return depth > 1
                   ? FILL(g, "mod($1, 97)",
                          FILL(g,
                               one_of(
                                   g,
                                   "sum($1*$2) - maxval(-$1)*count($3);sum($1 + 1) + minval(2*$4)"),
                               value(g, "nm", 0), value(g, "nm", 0), mask(g, "nm", 0),
                               value(g, one_of(g, "mn;n"), 1)))
               : depth > 0    ? reduction(g, one_of(g, "nm;n;m"), "", depth - 1)
               : one_in(g, 2) ? section(g, "", true)
                              : one_of(g, "7;step;gain;near(2, 3)");
    if (depth == 0 && g_str_equal(shape, "mn"))
        return FILL(g, "transpose($1)", value(g, "nm", 0));
    if (depth == 0)
        return !one_in(g, 8)   ? section(g, shape, true)
               : shape[1]      ? "near"
               : *shape == 'n' ? "near(:, step)"
                               : "near(3, :)";
    if (one_in(g, 2))
        return transformation(g, shape, depth - 1);
    return FILL(g,
                one_of(g, "mod($1 + $2, 97);mod($1*$2, 97);mod($2 - $1, 97);max($1, $2);"
                          "blend($1, $2);merge($1, $2, $3)"),
                value(g, shape, depth - 1), value(g, one_in(g, 3) ? "" : shape, pick(g, depth + 1)),
                mask(g, shape, 0));
}

static const char *masked_assignments(Generator *g, const char *shape, int depth)
{
    const char *lines = "";
    for (int count = 1 + pick(g, 2); count > 0; count--)
        lines = depth == 0 && one_in(g, 5)
                    ? FILL(g, "$1where ($2)\n$3end where\n", lines, mask(g, shape, 0),
                           masked_assignments(g, shape, 1))
                    : FILL(g, "$1$2 = $3\n", lines, section(g, shape, false),
                           value(g, shape, pick(g, 2)));
    return indented(g, lines);
}

// An element that depends on the indices i and j, or on i alone.
static const char *indexed_element(Generator *g, bool is_target)
{
    const Array *array = &g->arrays[pick(g, 3)];
    const bool is_aliased =
        array->alias && g->may_use_aliases && !array->alias_shift && one_in(g, 2);
    return FILL(g, "$1($2)", is_aliased ? array->alias : array->name,
                one_of(g, is_target || one_in(g, 2)
                              ? "i, j;i, j;i + 1, j;n + 1 - i, j - 1;order_n(i), j"
                              : "i, 2;j, j;i - 1, j + 1;step, step"));
}

static const char *indexed_assignment(Generator *g)
{
    return FILL(g, "$1 = mod($2 + i*$3 + j, 97)", indexed_element(g, true),
                one_in(g, 2) ? indexed_element(g, false) : "near(i, j)",
                one_in(g, 2) ? indexed_element(g, false) : "3");
}

static const char *element_loop(Generator *g)
{
    const char *body = "";
    for (int count = 1 + pick(g, 2); count > 0; count--)
        body = FILL(g,
                    one_of(g, "$1$2\n;$1if ($3 > 50) $2\n;$1sweep = mod(3*sweep + $3, 997)\n;"
                              "$1sweep = mod(3*sweep + $3, 997)\n;$1if ($3 == 1@N) exit\n"),
                    body, indexed_assignment(g), indexed_element(g, false));
    return FILL(g, "sweep = 0\ndo j = $1\n  do i = $2\n$3  end do\nend do\ncall note(sweep)\n",
                one_of(g, "1, m;m, 1, -1;2, 4"),
                one_of(g, "1, n;1, n;n, 2, -1;1, n, step;j, n;1, none"),
                indented(g, indented(g, body)));
}

const char *host_array_statement(Generator *g)
{
    enum { WHERE, FORALL, MASKED, ELEMENTS, SCALAR, FETCH, REALLOCATION, KINDS = 10 };
    const char *shape = one_of(g, "nm;nm;n;m");
    const int kind = pick(g, KINDS), depth = 1 + pick(g, 2);
    g->regions++;
    g->may_use_aliases = kind > FORALL;
    switch (kind) {
    case WHERE:
        return FILL(g,
                    one_of(g, "where ($1)\n$2end where\n;where ($1)\n$2elsewhere\n$4end where\n;"
                              "where ($1)\n$2elsewhere ($3)\n$4end where\n"),
                    mask(g, shape, pick(g, 2)), masked_assignments(g, shape, 0), mask(g, shape, 0),
                    masked_assignments(g, shape, 1));
    case FORALL:
        return FILL(
            g,
            one_of(g, "forall (i=1:n, j=1:m) $1\n;forall (j=1:m:step, i=n:1:-1, $3 > 30) $1\n;"
                      "forall (i=1:n, j=1:m, $3 < 80)\n  $1\n  $2\nend forall\n;"
                      "forall (j=1:m)\n  forall (i=j:n) $1\nend forall\n;"
                      "forall (j=1:m) a(:, j) = mod(b(:, j) + a(:, m - j)*sum(c(:, j)), 97)\n"),
            indexed_assignment(g), indexed_assignment(g), indexed_element(g, false));
    case MASKED:
        return FILL(g, "MASKED(($1), $2, ($3))\n", mask(g, shape, pick(g, 2)),
                    section(g, shape, false), value(g, shape, pick(g, 2)));
    case ELEMENTS:
        return element_loop(g);
    case SCALAR:
        return FILL(g, one_of(g, "call note(0 + $1)\n;if ($1 > 40) call note(1)\n;gain = $1\n"),
                    value(g, "", depth));
    case FETCH:
        return FILL(g, "fetched = $1\ncall digest('fetched', fetched, size(fetched))\n",
                    value(g, one_of(g, "n;m"), depth));
    case REALLOCATION:
        return FILL(g,
                    one_of(g,
                           "grown = $1\ncall note_grown\n;grown = pack($1, $2)\ncall note_grown\n;"
                           "grown = $1\ngrown = [grown(2:), 5, 2*grown]\ncall note_grown\n"),
                    value(g, "n", depth), mask(g, "n", 0));
    default:
        return FILL(g, "ASSIGN($1, ($2))\n", section(g, shape, false), value(g, shape, depth));
    }
}
