// The stages of an item: sweeps that define or update arrays, their ends, sums, branches and loops
// round them, and statements that must not be fused.
#include "sweeps.h"

static const char *value(Column *column, const char *added)
{
    Generator *g = &column->base;
    return added ? SAY(g, "mod(int($1) + @E, 97)", "((int)$1 + @E) % 97", added)
                 : FILL(g,
                        one_in(g, 4) ? "@V"
                        : g->in_c    ? "$1 % 97"
                                     : "mod($1, 97)",
                        expression(g, 1 + pick(g, 2)));
}

static const char *assign(Generator *g, const char *target, const char *assigned)
{
    return SAY(g, "$1 = $2\n", "$1 = $2;\n", target, assigned);
}

static const char *branch(Generator *g, const char *test, const char *taken, const char *otherwise)
{
    if (!otherwise)
        return SAY(g, "if ($1) then\n$2end if\n", "if ($1) {\n$2}\n", test, indented(g, taken));
    return SAY(g, "if ($1) then\n$2else\n$3end if\n", "if ($1) {\n$2} else {\n$3}\n", test,
               indented(g, taken), indented(g, otherwise));
}

static const char *loop(Generator *g, const char *index, const char *low, const char *high,
                        bool goes_down, const char *body)
{
    const char *declared = g->declares_indices ? "int " : "";
    return goes_down
               ? SAY(g, "do $1 = $3, $2, -1\n$4end do\n",
                     "for ($5$1 = $3; $1 >= $2; $1--) {\n$4}\n", index, low, high,
                     indented(g, body), declared)
               : SAY(g, "do $1 = $2, $3\n$4end do\n", "for ($5$1 = $2; $1 <= $3; $1++) {\n$4}\n",
                     index, low, high, indented(g, body), declared);
}

// ---- Sweeps ----

static void begin_loop(Column *column, Levels levels)
{
    column->place = IN_LOOP;
    column->levels = levels;
    column->level = one_in(&column->base, 8) ? one_of(&column->base, "n - k;k + 1") : "k";
}

// `first` may be a level from data, or NULL. A species' loop goes inside or outside.
static const char *end_loop(Column *column, const char *first, bool goes_down, const char *body,
                            const char *species)
{
    Generator *g = &column->base;
    const char *low = first ? first : level_text(column, false, column->levels.low);
    const char *high = level_text(column, true, column->levels.high);
    bool is_inside = species && one_in(g, 2);
    body = is_inside ? loop(g, "s", "1", species, false, body) : body;
    if (*column->level == 'n')
        body = loop(g, "k", FILL(g, "n - ($1)", high), FILL(g, "n - ($1)", low), !goes_down, body);
    else if (column->level[1])
        body = loop(g, "k", FILL(g, "$1 - 1", low), FILL(g, "$1 - 1", high), goes_down, body);
    else
        body = loop(g, "k", low, high, goes_down, body);
    column->has_temporary = column->has_species_index = false;
    return species && !is_inside ? loop(g, "s", "1", species, false, body) : body;
}

static const char *temporary(Column *column)
{
    if (!one_in(&column->base, 3))
        return "";
    const char *line = assign(&column->base, "u1", value(column, NULL));
    column->has_temporary = true;
    return line;
}

static const char *one_level(Column *column, const Field *field, bool at_end, int level)
{
    Generator *g = &column->base;
    column->place = at_end ? AT_END : AT_START;
    column->levels = (Levels){level, level};
    column->has_species_index = field->species;
    need_levels(column, at_end ? field->declared.low - level : level - field->declared.high);
    const char *line = one_in(g, 3) ? "1" : value(column, NULL);
    line = assign(g, field_at(column, field, 0, NULL), line);
    column->has_species_index = false;
    return field->species ? loop(g, "s", "1", field->species, false, line) : line;
}

// Assigns all of `levels`. With a `direction`, each element follows from the one before.
static const char *fill(Column *column, const Field *field, Levels levels, int direction)
{
    Generator *g = &column->base;
    if (!g->in_c && !direction && !field->species && one_in(g, 3)) {
        column->place = IN_SECTION;
        column->levels = levels;
        return assign(g, field_at(column, field, 0, NULL), value(column, NULL));
    }
    begin_loop(column, levels);
    column->has_species_index = field->species;
    const char *before = direction ? field_at(column, field, -direction, NULL) : NULL;
    const char *target = field_at(column, field, 0, NULL), *start = temporary(column);
    const char *body = assign(g, target, value(column, before));
    if (one_in(g, 5))
        body = branch(g, condition(g), body, assign(g, target, value(column, NULL)));
    if (g_str_equal(column->level, "k") && one_in(g, 5)) {
        const bool at_end = one_in(g, 2), is_taken = one_in(g, 2);
        const char *op = is_taken ? one_of(g, at_end ? "==;>=" : "==;<=") : at_end ? "<" : ">";
        const char *test =
            FILL(g, "k $1 $2", op, level_text(column, at_end, at_end ? levels.high : levels.low));
        column->place = at_end ? AT_END : AT_START;
        const char *end = assign(g, target, value(column, NULL));
        column->place = IN_LOOP;
        body = branch(g, test, is_taken ? end : body, is_taken ? body : end);
    }
    if (one_in(g, 8))
        body = keep(g, "%s%s", body, assign(g, target, value(column, target)));
    if (one_in(g, 10))
        body = keep(g, "%s%s", body, assign(g, "t1", value(column, "t1")));
    return end_loop(column, NULL, direction ? direction < 0 : one_in(g, 5),
                    keep(g, "%s%s", start, body), field->species);
}

static const char *define(Column *column, Field *field)
{
    Generator *g = &column->base;
    const Levels all = field->declared;
    const int direction = !one_in(g, 3) ? 0 : one_in(g, 3) ? -1 : 1;
    const Levels inner = {all.low + (direction > 0 || one_in(g, 5)) + one_in(g, 12),
                          all.high - (direction < 0 || one_in(g, 5)) - one_in(g, 12)};
    const bool are_ends_first = direction || one_in(g, 3);
    const char *ends = "", *sweep = NULL;
    field->is_known = false;
    if (!are_ends_first) {
        sweep = fill(column, field, inner, 0);
        field->known = inner;
        field->is_known = true;
    }
    for (int level = all.low; level < inner.low; level++)
        ends = keep(g, "%s%s", ends, one_level(column, field, false, level));
    for (int level = all.high; level > inner.high; level--)
        ends = keep(g, "%s%s", ends, one_level(column, field, true, level));
    sweep = sweep ? keep(g, "%s%s", sweep, ends)
                  : keep(g, "%s%s", ends, fill(column, field, inner, direction));
    field->known = all;
    field->is_known = true;
    return sweep;
}

static const char *define_by_call(Column *column, Field *field, const Field *from)
{
    Generator *g = &column->base;
    *field = (Field){field->name, {from->declared.low + 1, from->declared.high}, .is_known = true};
    field->known = field->declared;
    need_levels(column, field->declared.low - field->declared.high);
    return SAY(g, "call difference($1, $2, $3)\n", "difference($1, $2, $3);\n", from->name,
               field->name, level_text(column, true, from->declared.high - from->declared.low));
}

static const char *new_field(Column *column)
{
    Generator *g = &column->base;
    Field *field = &column->fields[column->field_count];
    const Field *last = field - 1;
    *field =
        (Field){keep(g, "w%d", column->field_count++ - OUTSIDE_FIELDS),
                one_in(g, 2) ? (Levels){1, 0} : (Levels){LOWEST + pick(g, 4), HIGHEST - pick(g, 3)},
                .is_real = one_in(g, 3)};
    need_levels(column, field->declared.low - field->declared.high - !g->in_c);
    if (last >= column->fields + OUTSIDE_FIELDS && !last->is_real && !last->is_structure &&
        !last->species && one_in(g, 6))
        return define_by_call(column, field, last);
    if (column->has_species && one_in(g, 2)) {
        field->species = one_of(g, "3;3;l");
        field->has_species_first = one_in(g, 2);
    }
    field->is_structure = !field->species && !field->is_real && one_in(g, 8);
    if (g->in_c && !field->species && one_in(g, 8)) {
        field->known = field->declared;
        field->is_known = field->starts_clear = true;
        return column->has_constant_size
                   ? ""
                   : FILL(g, "__builtin_memset($1, 0, sizeof $1);\n", field->name);
    }
    if (!one_in(g, 10))
        return define(column, field);
    const char *one = define(column, field);
    return branch(g, g->in_c ? "i % 3 == 0" : "mod(i, 3) == 0", one, define(column, field));
}

// Over some of a field's levels, perhaps from one that data chooses.
static const char *update(Column *column, const Field *field)
{
    Generator *g = &column->base;
    const bool is_outside = field < column->fields + OUTSIDE_FIELDS;
    const Levels levels = is_outside && !one_in(g, 4) ? (Levels){1, 0}
                                                      : (Levels){field->known.low + one_in(g, 3),
                                                                 field->known.high - one_in(g, 3)};
    if (one_in(g, 4))
        return fill(column, field, levels, 0);
    if (one_in(g, 8))
        return one_in(g, 2) ? one_level(column, field, false, levels.low)
                            : one_level(column, field, true, levels.high);
    begin_loop(column, levels);
    column->has_species_index = field->species && one_in(g, 2);
    const char *species = column->has_species_index ? field->species : NULL;
    const char *start = temporary(column), *target = field_at(column, field, 0, NULL);
    const char *body = assign(g, target, value(column, target));
    body = one_in(g, 4) ? branch(g, condition(g), body, NULL) : body;
    return end_loop(column, one_in(g, 6) ? keep(g, "top + (%d)", levels.low) : NULL, one_in(g, 6),
                    keep(g, "%s%s", start, body), species);
}

// ---- Other stages ----

static const char *on_scalars(Column *column)
{
    Generator *g = &column->base;
    const char *scalar = one_of(g, "t1;t2"), *start = one_in(g, 2) ? assign(g, scalar, "1") : "";
    if (one_in(g, 3)) {
        column->place = one_in(g, 2) ? AT_START : AT_END;
        column->levels = (Levels){1, 0};
        return assign(g, scalar, value(column, NULL));
    }
    begin_loop(column, (Levels){1, 0});
    const char *body = assign(g, scalar, value(column, scalar));
    if (one_in(g, 2))
        body = FILL(g, "$1$2",
                    branch(g, condition(g),
                           SAY(g, one_of(g, "exit\n;cycle\n"),
                               one_in(g, 2) ? "break;\n" : "continue;\n", NULL),
                           NULL),
                    body);
    const char *sweep = end_loop(column, NULL, one_in(g, 4), body, NULL);
    const bool reads_index = !g->declares_indices && one_in(g, 3);
    return keep(g, "%s%s%s", start, sweep, reads_index ? assign(g, "t2", "k") : "");
}

static const char *stage(Column *column)
{
    Generator *g = &column->base;
    const int locals = column->field_count - OUTSIDE_FIELDS, kind = pick(g, 20);
    if (!column->depth && column->field_count < MOST_FIELDS && (kind < 10 || !locals))
        return new_field(column);
    if (kind % 10 < 3 && locals)
        return update(column, &column->fields[OUTSIDE_FIELDS + pick(g, locals)]);
    if (kind % 10 < 6)
        return update(column, &column->fields[one_in(g, 8) ? 0 : 1 + pick(g, OUTSIDE_FIELDS - 1)]);
    if (kind % 10 < 8 || column->depth > 1)
        return one_in(g, 6) ? assign(g, "top", SAY(g, "mod(abs(t1), 4)", "abs(t1) % 4", NULL))
                            : on_scalars(column);
    column->depth++;
    const char *one = statements(g, 1 + pick(g, 2)), *other = one_in(g, 3) ? stage(column) : NULL;
    column->depth--;
    return branch(g, one_of(g, "i > 20;t1 > 5;top > 0;l > 2"), one, other);
}

const char *statements(Generator *g, int count)
{
    const char *lines = "";
    while (count-- > 0)
        lines = keep(g, "%s%s", lines, stage((Column *)g));
    return lines;
}

const char *item(Column *column)
{
    Generator *g = &column->base;
    for (; column->field_count < OUTSIDE_FIELDS; column->field_count++)
        column->fields[column->field_count] =
            (Field){(const char *[]){"a", "b", "c", "g"}[column->field_count],
                    {LOWEST, HIGHEST},
                    {LOWEST, HIGHEST},
                    true,
                    .species = column->field_count == 3 ? "3" : NULL};
    column->has_constant_size = one_in(g, 6);
    column->has_species = one_in(g, 3);
    column->is_flat = g->in_c && one_in(g, 3);
    g->declares_indices = one_in(g, 2);
    const char *lines = statements(g, 2 + pick(g, 9));
    for (int k = OUTSIDE_FIELDS; k < column->field_count; k++) {
        const Field *field = &column->fields[k], *output = &column->fields[1 + pick(g, 3)];
        if (k < column->field_count - 1 && !one_in(g, 3))
            continue;
        begin_loop(column, field->known);
        const char *target = field_at(column, output, 0, NULL);
        const char *body = assign(
            g, target,
            FILL(g, "$1 + $2", one_in(g, 2) ? target : "1", field_at(column, field, 0, NULL)));
        lines = keep(g, "%s%s", lines, end_loop(column, NULL, one_in(g, 6), body, NULL));
    }
    if (one_in(g, 8))
        lines = loop(g, "pass", "1", "l - 1", false, lines);
    return SAY(
        g, "t1 = i\nt2 = 2\ntop = mod(i, 4)\n$1$2", "t1 = i;\nt2 = 2;\ntop = i % 4;\n$1$2", lines,
        one_in(g, 2) ? SAY(g, "c(i, 0) = t1 + 100*t2\n", "c[0][i] = t1 + 100*t2;\n", NULL) : "");
}

const char *declarations(Column *column)
{
    Generator *g = &column->base;
    const char *n = column->has_constant_size ? keep(g, "%d", MOST_LEVELS) : "levels";
    const char *lines = SAY(g, "#undef n\n#define n $1\ninteger :: k, s, pass, t1, t2, u1, top\n",
                            "const int n = $1;\nint k, s, pass, t1, t2, u1, top;\n", n);
    if (column->is_flat) // some items have rows of no length, so that all their levels are one
                         // element
        lines = FILL(g,
                     "$1const int rows = i % 13 == 5 ? l - 3 : NX + 2;\nint *flat_a = *a, *flat_b "
                     "= *b, *flat_c = *c, *flat_g = **g;\n",
                     lines);
    for (const Field *field = column->fields + OUTSIDE_FIELDS;
         field < column->fields + column->field_count; field++) {
        const Levels all = field->declared;
        const char *axis = g->in_c ? keep(g, "[%s + %d]", n, all.high - all.low + 1)
                                   : keep(g, "%d:%s", all.low, level_text(column, true, all.high));
        if (field->species)
            axis = field->has_species_first ? SAY(g, "$2, $1", "$1[$2]", axis, field->species)
                                            : SAY(g, "$1, $2", "[$2]$1", axis, field->species);
        if (field->starts_clear && column->has_constant_size)
            axis = FILL(g, "$1 = {0}", axis);
        lines = SAY(g, "$1$2 :: $3($4)\n", "$1$2 $3$4;\n", lines,
                    field->is_structure ? SAY(g, "type(pair)", "pair", NULL)
                    : field->is_real    ? SAY(g, "real(8)", "double", NULL)
                                        : SAY(g, "integer", "int", NULL),
                    field->name, axis);
    }
    return lines;
}
