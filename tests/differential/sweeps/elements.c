// The expressions of a sweep: elements at nearby levels, scalars, and arithmetic on them.
#include "sweeps.h"

void need_levels(Column *column, int count)
{
    column->fewest_levels = MAX(column->fewest_levels, count);
}

static const char *shifted(Generator *g, const char *level, int offset)
{
    return offset ? keep(g, "%s %c %d", level, offset > 0 ? '+' : '-', ABS(offset)) : level;
}

const char *level_text(Column *column, bool from_end, int offset)
{
    return from_end ? shifted(&column->base, "n", offset) : keep(&column->base, "%d", offset);
}

static const char *species_of(Column *column)
{
    Generator *g = &column->base;
    if (column->has_species_index)
        return "s";
    if (column->place != IN_SECTION && one_in(g, 5))
        return SAY(g, "1 + mod(a(i, 0) + 97, 3)", "1 + (a[0][i] + 97) % 3", NULL);
    return one_of(g, "1;2;3");
}

const char *field_at(Column *column, const Field *field, int offset, const char *level)
{
    Generator *g = &column->base;
    const bool is_outside = field < column->fields + OUTSIDE_FIELDS;
    const int shift = is_outside ? -LOWEST : g->in_c ? -field->declared.low : 0;
    const Levels levels = column->levels;
    const char *first = level_text(column, false, levels.low + offset + shift);
    const char *last = level_text(column, true, levels.high + offset + shift);
    const char *species = field->species ? species_of(column) : NULL;
    if (level || column->place == IN_LOOP)
        level = shifted(g, level ? level : column->level, offset + shift);
    else if (column->place != IN_SECTION)
        level = column->place == AT_START ? first : last;
    else if (!is_outside && levels.low + offset == field->declared.low &&
             levels.high + offset == field->declared.high)
        level = ":";
    else
        level = keep(g, "%s:%s", first,
                     !is_outside && levels.high + offset == field->declared.high ? "" : last);
    if (is_outside && column->is_flat)
        return FILL(g, "flat_$1[($3*$4 + $2)*rows + i]", field->name, level,
                    species ? species : "0", column->has_constant_size ? "21" : "(n + 3)");
    if (is_outside)
        return species ? SAY(g, "$1(i, $2, $3)", "$1[$3][$2][i]", field->name, level, species)
                       : SAY(g, "$1(i, $2)", "$1[$2][i]", field->name, level);
    if (!species)
        return SAY(g, "$1($2)$3", "$1[$2]$3", field->name, level,
                   field->is_structure ? SAY(g, "%y", ".y", NULL) : "");
    return field->has_species_first
               ? SAY(g, "$1($3, $2)", "$1[$2][$3 - 1]", field->name, level, species)
               : SAY(g, "$1($2, $3)", "$1[$3 - 1][$2]", field->name, level, species);
}

// An element that has a value, mostly at the same level; or NULL.
static const char *known_element(Column *column, const Field *field)
{
    Generator *g = &column->base;
    const Levels known = field->known, levels = column->levels;
    const int offset = one_in(g, 2) ? 0 : pick(g, 5) - 2;
    const bool fits_low = levels.low + offset >= known.low,
               fits_high = levels.high + offset <= known.high;
    const char *low = level_text(column, false, known.low),
               *high = level_text(column, true, known.high);
    if (one_in(g, 30) || (column->place >= AT_START && one_in(g, 8))) {
        need_levels(column, known.low - known.high);
        return field_at(column, field, 0, one_in(g, 2) ? low : high);
    }
    if (column->place >= AT_START) {
        if (!(column->place == AT_START ? fits_low : fits_high))
            return NULL;
        need_levels(column, column->place == AT_START ? levels.low + offset - known.high
                                                      : known.low - levels.high - offset);
        return field_at(column, field, offset, NULL);
    }
    if (column->place == IN_LOOP && fits_low && levels.high + offset < known.high && one_in(g, 6))
        return field_at(
            column, field, offset,
            SAY(g, "$1 + merge(1, 0, a(i, 1) > k)", "$1 + (a[1][i] > k)", column->level));
    if (column->place == IN_LOOP && one_in(g, fits_low && fits_high ? 20 : 3)) {
        const char *period = level_text(column, true, known.high - known.low + 1);
        const char *from_low = shifted(g, column->level, offset - known.low);
        const bool is_modulo = !g->in_c && one_in(g, 2);
        need_levels(column, known.low - known.high +
                                (is_modulo ? 0 : MAX(known.low - levels.low - offset - 1, 0)));
        return field_at(column, field, known.low,
                        SAY(g, is_modulo ? "modulo($1, $2)" : "mod($1 + $2, $2)",
                            "($1 + $2) % ($2)", from_low, period));
    }
    if (fits_low && fits_high)
        return field_at(column, field, offset, NULL);
    if (column->place == IN_SECTION || (!fits_low && !fits_high))
        return NULL;
    const char *level = shifted(g, column->level, offset);
    need_levels(column, known.low - known.high);
    return field_at(column, field, 0,
                    fits_low ? SAY(g, "min($1, $2)", "($1 < $2 ? $1 : $2)", level, high)
                             : SAY(g, "max($1, $2)", "($1 > $2 ? $1 : $2)", level, low));
}

static const char *operand(Column *column)
{
    Generator *g = &column->base;
    if (column->has_temporary && one_in(g, 3))
        return "u1";
    if (one_in(g, 14))
        return one_of(g, "t1;t2;i;n;3");
    if (column->place == IN_LOOP && one_in(g, 14))
        return keep(g, "(%s)", column->level);
    for (;;) {
        int locals = column->field_count - OUTSIDE_FIELDS;
        const Field *field =
            &column->fields[locals && !one_in(g, 4)
                                ? column->field_count - 1 - pick(g, 1 + pick(g, locals))
                            : one_in(g, 5) ? pick(g, OUTSIDE_FIELDS)
                                           : 0];
        const char *element = field->is_known ? known_element(column, field) : NULL;
        if (element)
            return field->is_real ? SAY(g, "int($1)", "(int)$1", element) : element;
    }
}

const char *expression(Generator *g, int depth)
{
    Column *column = (Column *)g;
    if (!depth)
        return operand(column);
    if (one_in(g, 8))
        return SAY(g, "merge(@E, @E, @C)", "(@C ? @E : @E)", NULL);
    if (one_in(g, 12))
        return FILL(g, column->place == IN_SECTION ? "abs($1)" : "scaled($1)", operand(column));
    const char *left = expression(g, depth - 1), *op = one_of(g, "+;-;+ 2*");
    return FILL(g, "($1 $2 $3)", left, op, expression(g, pick(g, depth)));
}

const char *condition(Generator *g)
{
    return FILL(g, "$1 > 2*@N", operand((Column *)g));
}
