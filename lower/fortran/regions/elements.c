// Finds the host loops that go through device arrays element by element, and in which nothing else
// can change the device's data. Host code then moves many elements at once.
#include "lower/fortran/regions/regions.h"
#include "lower/fortran/usage.h"
#include "parser/fortran/walk.h"
#include "sema/fortran/host/host.h"

typedef struct {
    const Stmt *loop, *stmt;
    const Effects *effects;
    ElementLoop found;
    ValueList others; // the device data that is in no box
    bool is_sure;     // the present statement runs in every trip of the loops round it
    bool has_jump, has_call, may_read_unseen, is_hindered;
    bool stores_others; // it assigns an element that no box holds
} Finder;

static bool is_number(Type type)
{
    enum { LARGEST_KIND = 8 };
    return type_is_known(type) && (type_is_numeric(type) || type.class == TYPE_LOGICAL) &&
           type.kind <= LARGEST_KIND;
}

// ---- Boxes ----

static bool needs_patch(const Value *value)
{
    return value->is_extension || value->kind == VALUE_UNKNOWN || value->kind == VALUE_CALL;
}

// Whether the host can evaluate it ahead of the loop, as it is written.
static bool is_steady(const Finder *finder, const Value *value)
{
    const ValueList references = references_of(value);
    VEC_EACH (reference, references)
        if (value_on_device(*reference))
            return false;
    return value->syntax && value->type.class == TYPE_INTEGER && !value_any(value, needs_patch) &&
           !effects_change(finder->effects, value);
}

static bool has_steady_trips(const Finder *finder, const Stmt *loop)
{
    const LoopControl *control = loop->loop->controls.items;
    int64_t step = 1;
    return loop->loop->controls.count &&
           (!control->step || (value_integer(control->step->info, &step) && ABS(step) == 1)) &&
           !loop->info->changes_counter && is_steady(finder, control->first->info) &&
           is_steady(finder, control->last->info);
}

// Reads a subscript as one of the box's indices, or none, and steady terms.
static bool read_side(const Finder *finder, const Box *box, BoxSide *side, Value *value,
                      bool is_negative)
{
    if (is_steady(finder, value)) {
        VEC_PUSH(side->terms[is_negative], value);
        return true;
    }
    if (value->kind == VALUE_BINARY && (value->op == OP_ADD || value->op == OP_SUBTRACT))
        return read_side(finder, box, side, value->operands.items[0], is_negative) &&
               read_side(finder, box, side, value->operands.items[1],
                         is_negative != (value->op == OP_SUBTRACT));
    if (side->control || value->kind != VALUE_SYMBOL)
        return false;
    side->is_reversed = is_negative;
    VEC_EACH (control, box->controls)
        if ((*control)->variable->info->symbol == value->symbol)
            side->control = *control;
    for (const BoxSide *earlier = box->sides; earlier < side; earlier++)
        if (earlier->control == side->control) // a diagonal is a small part of its box
            return false;
    return side->control;
}

static Box *new_box(Finder *finder, const Value *element)
{
    const Value *array = element->kind == VALUE_ELEMENT ? element->base : NULL;
    if (!finder->is_sure || finder->has_jump || !array || !array->syntax ||
        !value_is_whole_array(array) || array->symbol->space != array->space ||
        !is_number(element->type))
        return NULL;
    for (const Value *part = array->base; part; part = part->base)
        VEC_EACH (subscript, part->subscripts)
            if (!subscript->index || !is_steady(finder, subscript->index))
                return NULL;
    Box box = {.sides = NEW_ARRAY(BoxSide, array->rank), .loop = finder->stmt->parent};
    for (const Stmt *loop = box.loop; loop != finder->loop->parent; loop = loop->parent)
        VEC_PUSH(box.controls, loop->loop->controls.items);
    for (int k = 0; k < array->rank; k++)
        if (!read_side(finder, &box, &box.sides[k], element->subscripts.items[k].index, false))
            return NULL;
    VEC_PUSH(finder->found.boxes, box);
    return &VEC_LAST(finder->found.boxes);
}

static void note_reference(Value *reference, void *context)
{
    Finder *finder = context;
    const Stmt *stmt = finder->stmt;
    // A statement on managed arrays may run on the device, and read its data there.
    finder->may_read_unseen |= reference->rank && reference->space == SPACE_MANAGED;
    if (!value_on_device(reference))
        return;
    const bool is_target =
        stmt->kind == STMT_ASSIGNMENT && reference == stmt->assignment.target->info;
    finder->is_hindered |= symbol_has(value_root(reference), ATTR_VOLATILE);
    Box *box = NULL;
    VEC_EACH (known, finder->found.boxes)
        if (same_value(known->elements.items[0], reference) && stmt_contains(known->loop, stmt))
            box = known;
    if (!box && !reference->rank)
        box = new_box(finder, reference);
    if (!box) {
        finder->stores_others |= is_target;
        VEC_PUSH(finder->others, reference);
        return;
    }
    VEC_PUSH(box->elements, reference);
    box->is_written |= is_target;
    box->is_read |= !is_target || !finder->is_sure;
}

// ---- Statements ----

static void note_operation(Value *value, void *context)
{
    Finder *finder = context;
    finder->has_call |= value->kind == VALUE_CALL && value->symbol->runs == RUNS_ON_HOST;
    finder->is_sure &= value->kind != VALUE_IMPLIED_DO;
    finder->is_hindered |= value->kind == VALUE_UNKNOWN;
}

static void note_value(Value *value, void *context)
{
    Finder *finder = context;
    const bool was_sure = finder->is_sure;
    // Programs guard a subscript by the other operand of `.and.`, though Fortran does not promise
    // it.
    finder->is_sure &= value->kind != VALUE_BINARY || (value->op != OP_AND && value->op != OP_OR);
    finder->is_hindered |= value_has_side_effect(value);
    value_walk(value, note_operation, finder);
    each_reference(value, note_reference, finder);
    finder->is_sure = was_sure;
}

static bool is_plain_output(const Stmt *stmt)
{
    VEC_EACH (specifier, stmt->action.specifiers)
        if (text_equal(specifier->keyword ? specifier->keyword : "", "err") ||
            (specifier->value->info && value_on_device(specifier->value->info)))
            return false;
    return text_equal(stmt->keyword, "print") || text_equal(stmt->keyword, "write");
}

static bool draws_numbers(const Stmt *stmt)
{
    const Value *call = stmt->info->call;
    return call && call->kind == VALUE_INTRINSIC && call->intrinsic == INTRINSIC_RANDOM_NUMBER &&
           !value_on_device(call->operands.items[0]);
}

// Whether the device's data stays as it is, and control leaves the loop only by its end.
static bool is_harmless(const Stmt *stmt, const Stmt *loop)
{
    switch (stmt->kind) {
    case STMT_ASSIGNMENT:
        return !stmt->info->call && !type_has(stmt->assignment.target->info->type,
                                              HAS_ALLOCATABLE_COMPONENT | HAS_FINALIZER);
    case STMT_CALL:
        return draws_numbers(stmt);
    case STMT_IO:
        return is_plain_output(stmt);
    case STMT_EXIT:
    case STMT_CYCLE:
        return stmt->jump.construct && stmt_contains(loop, stmt->jump.construct);
    case STMT_DO:
    case STMT_IF:
    case STMT_ELSE:
    case STMT_SELECT_CASE:
    case STMT_CASE:
    case STMT_STOP:
    case STMT_CONTINUE:
    case STMT_FORMAT:
        return true;
    default:
        return false;
    }
}

static void screen(Stmt *stmt, void *context)
{
    Finder *finder = context;
    finder->has_jump |=
        stmt->kind == STMT_EXIT || stmt->kind == STMT_CYCLE || stmt->kind == STMT_STOP;
    finder->is_hindered |= !is_harmless(stmt, finder->loop);
}

static void note_statement(Stmt *stmt, void *context)
{
    Finder *finder = context;
    const bool was_sure = finder->is_sure;
    finder->stmt = stmt;
    finder->is_sure &= stmt != finder->loop;
    each_own_value(stmt, note_value, finder);
    finder->is_sure = was_sure && stmt->kind == STMT_DO && has_steady_trips(finder, stmt);
    stmt_each_child(stmt, note_statement, finder);
    finder->is_sure = was_sure;
}

static bool is_device_element(const Value *value)
{
    return !value->rank && value_is_variable(value) && value_on_device(value);
}

static void find_device_element(Value *value, void *found)
{
    *(bool *)found |= value_any(value, is_device_element);
}

static bool is_implied_do_of_elements(const Value *value)
{
    return value->kind == VALUE_IMPLIED_DO && value_any(value, is_device_element);
}

static void find_implied_do(Value *value, void *found)
{
    *(bool *)found |= value_any(value, is_implied_do_of_elements);
}

// What a box stores stays on the host until the loop ends, so nothing else may read it meanwhile.
static bool is_only_name(const Finder *finder, const Box *box)
{
    const Value *element = box->elements.items[0];
    VEC_EACH (other, finder->found.boxes)
        if (other != box && may_share_storage(element, other->elements.items[0]))
            return false;
    VEC_EACH (other, finder->others)
        if ((*other)->rank || may_share_storage(element, *other))
            return false;
    return !finder->has_call && !finder->may_read_unseen;
}

// Whether all that the loop does with device data is to read and assign single numbers. The runtime
// then sees each by its address.
static bool has_only_numbers(const Finder *finder)
{
    VEC_EACH (other, finder->others)
        if ((*other)->rank || !is_number((*other)->type))
            return false;
    return !finder->has_call && !finder->may_read_unseen;
}

ElementLoop element_loop(const Lowering *lowering, const Stmt *stmt)
{
    Finder finder = {.loop = stmt, .is_sure = true};
    bool has_elements = false;
    if (stmt->kind == STMT_DO || stmt->kind == STMT_IO || stmt->kind == STMT_ASSIGNMENT)
        stmt_walk((Stmt *)stmt, screen, &finder);
    else
        return finder.found;
    if (!finder.is_hindered)
        each_nested_value(stmt, stmt->kind == STMT_DO ? find_device_element : find_implied_do,
                          &has_elements);
    if (!has_elements)
        return finder.found;
    finder.effects = effects_of((Lowering *)lowering, (StmtList){(Stmt **)&stmt, 1, 0});
    note_statement((Stmt *)stmt, &finder);
    bool keeps_boxes = !finder.stores_others;
    VEC_EACH (box, finder.found.boxes)
        keeps_boxes &= !box->is_written || is_only_name(&finder, box);
    if (!keeps_boxes)
        return (ElementLoop){.has_others = !finder.is_hindered && has_only_numbers(&finder)};
    VEC_EACH (other, finder.others) // a pure function may have device data of its own
        finder.found.has_others |= !(*other)->rank && !finder.has_call;
    return finder.is_hindered ? (ElementLoop){0} : finder.found;
}
