// Assignment of structures that own allocatable components. Device code cannot allocate, so a
// thread's own structure borrows the components, and any other must have room for them already.
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/statements/statements.h"
#include "lower/fortran/usage.h"

enum { DEEPEST_NESTING = 16 };

static bool owns_storage(Type type)
{
    return type.class == TYPE_DERIVED && type_has(type, HAS_ALLOCATABLE_COMPONENT);
}

// Whether intrinsic assignment of the type would have to call a defined assignment of a component.
static bool has_assigning_component(Type type, int depth)
{
    if (type.class != TYPE_DERIVED || depth > DEEPEST_NESTING)
        return false;
    VEC_EACH (component, type.derived->components) {
        Type part = (*component)->type;
        if (part.class != TYPE_DERIVED || symbol_has(*component, ATTR_POINTER))
            continue;
        VEC_EACH (binding, part.derived->bindings) {
            if (text_equal((*binding)->name, "assignment(=)"))
                return true;
        }
        if (has_assigning_component(part, depth + 1))
            return true;
    }
    return false;
}

bool is_copied_by_bits(Type type)
{
    return !owns_storage(type) && !has_assigning_component(type, 0);
}

static bool reaches_owned_storage(const Value *designator)
{
    for (const Value *part = designator; part; part = part->base) {
        if (part->kind == VALUE_COMPONENT && symbol_has(part->symbol, ATTR_ALLOCATABLE))
            return true;
        if (part->kind == VALUE_SYMBOL && part->symbol->selector)
            return reaches_owned_storage(part->symbol->selector);
    }
    return false;
}

// Nothing tells a borrowed component from a copy as long as the routine changes none.
static void check_borrowing(Routine *r, const Value *target)
{
    VEC_EACH (definition, r->effects->definitions) {
        const Value *other = *definition;
        bool is_same_variable =
            same_value(other, target) && g_hash_table_contains(r->effects->assigned, other);
        if (!is_same_variable && (reaches_owned_storage(other) || owns_storage(other->type)))
            refuse(r, target->at,
                   "a local copy of %s is supported in device code only where no allocatable "
                   "component is changed, as line %d may do; use associate instead",
                   type_spelling(target->type), other->at.line);
    }
}

static void copy_deeply(Routine *r, Operand *target, Operand *value, int depth);

static void copy_component(Routine *r, const Symbol *component, Operand *to, Operand *from,
                           int depth)
{
    if (symbol_has(component, ATTR_POINTER)) {
        emit_assign(r, to->holder, from->holder);
        return;
    }
    IrStmtList *outer = r->out;
    if (to->holder) {
        IrExpr *differs = both(has_memory(to), shapes_differ(to, from));
        for (int k = 0; k < to->rank; k++)
            differs =
                either(differs, both(has_memory(to), combine(IR_OP_NOT_EQUAL, to->axes[k].lower,
                                                             from->axes[k].lower)));
        emit_stop_if(
            r, either(ir_binary(IR_OP_NEQV, has_memory(to), has_memory(from)), differs),
            text_format(
                "this assignment would reallocate component '%s', which device code cannot do",
                component->name));
        enter_if(r, has_memory(to));
    }
    copy_deeply(r, to, from, depth + 1);
    r->out = outer;
}

static void copy_deeply(Routine *r, Operand *target, Operand *value, int depth)
{
    if (!owns_storage(target->type)) {
        assign_elements(r, target, value);
        return;
    }
    if (depth > DEEPEST_NESTING)
        refuse(r, r->at, "assigning a recursive %s is not supported in device code",
               type_spelling(target->type));
    Sweep sweep = begin_sweep(r, target);
    IrExpr *from = ir_dereference(address_of(r, element_at(r, value, sweep.position)));
    IrExpr *to = element_at(r, target, sweep.position);
    VEC_EACH (component, target->type.derived->components)
        copy_component(r, *component, component_operand(r, to, *component),
                       component_operand(r, from, *component), depth);
    r->out = sweep.outer;
}

void assign_structures(Routine *r, const Value *target, const Value *value)
{
    if (has_assigning_component(target->type, 0))
        refuse(r, target->at,
               "assigning a whole %s, whose components have defined assignments, is not supported "
               "in device code; assign the components",
               type_spelling(target->type));
    if (target->rank > 0 && reads_storage_of(r, value, target))
        refuse(r, target->at, "assigning overlapping arrays of %s is not supported in device code",
               type_spelling(target->type));
    const Symbol *root = value_root(target);
    Operand *source = lower_value(r, value), *destination = lower_frozen(r, target);
    bool is_own = !root->selector && !root->is_dummy && !reaches_owned_storage(target) &&
                  (target->space == SPACE_THREAD || target->space == SPACE_HOST);
    if (!is_own) {
        copy_deeply(r, destination, source, 0);
        return;
    }
    check_borrowing(r, target);
    assign_elements(r, destination, source);
}
