// Resolves an initialiser's designators and left-out braces into a tree shaped like its type.
#include "base/arena.h"
#include "sema/c/sema.h"

enum { MOST_PARTS = 1 << 26 };

// The path from the object in braces to the part that the next item initialises.
typedef struct {
    CInitial *whole;
    int64_t position;
} Step;

typedef VEC(Step) Path;

static void fill(CSema *sema, CInitial *initial, CInitializer *initializer);

static CInitial *new_initial(const CType *type)
{
    CInitial *initial = NEW(CInitial);
    initial->type = type;
    return initial;
}

static CInitial *cloned(const CInitial *initial)
{
    CInitial *clone = new_initial(initial->type);
    clone->value = initial->value;
    VEC_EACH (part, initial->parts) {
        CInitial *copy = *part ? cloned(*part) : NULL;
        VEC_PUSH(clone->parts, copy);
    }
    return clone;
}

// Moves past padding bits, and says whether a part is left.
static bool has_part(Step *step)
{
    const CType *type = step->whole->type;
    if (type->kind == C_TYPE_ARRAY)
        return step->position >= 0 &&
               step->position < (type->count == C_UNKNOWN_COUNT ? MOST_PARTS : type->count);
    for (; step->position < type->record->fields.count; step->position++) {
        const CField *field = &type->record->fields.items[step->position];
        if (field->name || !field->is_bit_field)
            return true;
    }
    return false;
}

static void advance(Step *step)
{
    const CRecord *record = step->whole->type->record;
    step->position = record && record->is_union ? record->fields.count : step->position + 1;
}

static CInitial *part_at(Step step)
{
    CInitial *whole = step.whole;
    const CRecord *record = whole->type->record;
    if (record && record->is_union && whole->parts.count != step.position + 1)
        whole->parts.count = 0;
    whole->value = NULL;
    while (whole->parts.count <= step.position)
        VEC_PUSH(whole->parts, NULL);
    CInitial **part = &whole->parts.items[step.position];
    if (!*part)
        *part =
            new_initial(record ? record->fields.items[step.position].type : whole->type->target);
    return *part;
}

static void descend(Path *path)
{
    CInitial *part = part_at(VEC_LAST(*path));
    VEC_PUSH(*path, (Step){part, 0});
}

static bool designate_member(CSema *sema, Path *path, const CToken *name)
{
    for (;;) {
        const CType *type = VEC_LAST(*path).whole->type;
        const CField *field = type->record ? c_find_field(type->record, name->text) : NULL;
        if (!field) {
            c_refuse(sema, name, "'%s' has no member '%s'", c_type_text(type), name->text);
            return false;
        }
        VEC_LAST(*path).position = field->position;
        if (field->name)
            return true;
        descend(path);
    }
}

static bool designate_element(CSema *sema, Step *step, CExpr *index)
{
    if (!c_analyse_integer(sema, index, "a designator", &step->position))
        return false;
    if (step->whole->type->kind == C_TYPE_ARRAY && has_part(step) && step->position < MOST_PARTS)
        return true;
    c_refuse(sema, index->span.first, "this designator names no element");
    return false;
}

// A range leaves the path at its last element. `range` receives the step to its first.
static bool designate(CSema *sema, Path *path, const CInitializer *item, Step *range)
{
    path->count = 1;
    VEC_EACH (designator, item->designators) {
        if (designator != item->designators.items)
            descend(path);
        if (designator->member ? !designate_member(sema, path, designator->member)
                               : !designate_element(sema, &VEC_LAST(*path), designator->first))
            return false;
        if (!designator->last)
            continue;
        if (range->whole) {
            c_refuse(sema, designator->last->span.first, "a second range is not supported here");
            return false;
        }
        *range = VEC_LAST(*path);
        if (!designate_element(sema, &VEC_LAST(*path), designator->last))
            return false;
    }
    return true;
}

static bool is_string_for(const CType *type, const CExpr *value)
{
    return c_ungrouped(value)->kind == C_EXPR_STRING && type->kind == C_TYPE_ARRAY &&
           c_is_integer(type->target);
}

static void fill_from_value(CSema *sema, CInitial *initial, CExpr *value)
{
    const CExpr *string = c_ungrouped(value);
    const char *bytes = c_details(string)->bytes;
    if (!is_string_for(initial->type, value) || !bytes) {
        initial->value = c_convert_checked(sema, c_decay(value), initial->type, "the initialiser");
        return;
    }
    const CType *element = c_unqualified(initial->type->target);
    for (Step step = {initial, 0}; step.position < string->type->count && has_part(&step);
         advance(&step)) {
        CExpr *byte = NEW(CExpr);
        *byte = *string;
        part_at(step)->value = c_make_constant(byte, element, bytes[step.position]);
    }
}

// Goes down through left-out braces to the part that takes the whole item.
static void fill_part(CSema *sema, Path *path, CInitializer *item)
{
    while (item->value) {
        const CType *type = part_at(VEC_LAST(*path))->type;
        if (!c_is_aggregate(type) || is_string_for(type, item->value) ||
            (type->record && type->record == item->value->type->record))
            break;
        descend(path);
        if (!has_part(&VEC_LAST(*path))) {
            path->count--;
            break;
        }
    }
    fill(sema, part_at(VEC_LAST(*path)), item);
}

static void fill_aggregate(CSema *sema, CInitial *initial, const CInitializer *list)
{
    Path path = {0};
    VEC_PUSH(path, (Step){initial, 0});
    VEC_EACH (item, list->items) {
        Step range = {0};
        if ((*item)->designators.count > 0 && !designate(sema, &path, *item, &range)) {
            initial->value = c_make_constant(NEW(CExpr), c_basic(C_INVALID), 0);
            return;
        }
        while (!has_part(&VEC_LAST(path)) && path.count > 1) {
            path.count--;
            advance(&VEC_LAST(path));
        }
        if (!has_part(&VEC_LAST(path))) {
            c_refuse(sema, (*item)->span.first, "'%s' has no room for this initialiser",
                     c_type_text(initial->type));
            continue;
        }
        fill_part(sema, &path, *item);
        VEC_EACH (step, path)
            for (; step->whole == range.whole && range.position < step->position; range.position++)
                *part_at(range) = *cloned(part_at(*step));
        advance(&VEC_LAST(path));
    }
}

static void fill(CSema *sema, CInitial *initial, CInitializer *initializer)
{
    *initial = (CInitial){.type = initial->type};
    CInitializer *first = initializer->items.count > 0 ? initializer->items.items[0] : NULL;
    if (initializer->value)
        fill_from_value(sema, initial, initializer->value);
    else if (first && (!c_is_aggregate(initial->type) ||
                       (first->value && is_string_for(initial->type, first->value))))
        fill(sema, initial, first);
    else if (first)
        fill_aggregate(sema, initial, initializer);
}

static void analyse_values(CSema *sema, CInitializer *initializer)
{
    if (initializer->value)
        initializer->value = c_analyse_expr(sema, initializer->value);
    VEC_EACH (item, initializer->items)
        analyse_values(sema, *item);
}

CInitial *c_analyse_initializer(CSema *sema, const CType *type, CInitializer *initializer)
{
    CInitial *initial = new_initial(type);
    analyse_values(sema, initializer);
    fill(sema, initial, initializer);
    if (type->kind == C_TYPE_ARRAY && type->count == C_UNKNOWN_COUNT)
        initial->type =
            initial->value ? c_basic(C_INVALID) : c_array_of(type->target, initial->parts.count);
    return initial;
}
