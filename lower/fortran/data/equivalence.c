// Local variables that equivalence statements lay over one another. They are views of one array.
#include "lower/fortran/data/variables.h"

typedef struct {
    const Symbol *symbol;
    int64_t offset; // in bytes, from the variable that was asked for
} Member;

typedef VEC(Member) MemberList;

static const Member *find_member_of(MemberList members, const Symbol *symbol)
{
    VEC_EACH (member, members) {
        if (member->symbol == symbol)
            return member;
    }
    return NULL;
}

// The bytes from the start of a variable to the object that an equivalence names.
static int64_t offset_within(Routine *r, const Value *object)
{
    const Symbol *symbol = value_root(object);
    int64_t offset = 0, stride = symbol ? type_bytes(symbol->type) : 0;
    bool is_known = symbol && stride > 0 && symbol_size(symbol) != NOT_CONSTANT &&
                    (object->kind == VALUE_SYMBOL || object->kind == VALUE_ELEMENT);
    for (int k = 0; is_known && k < object->subscripts.count; k++) {
        int64_t index = 0, lower = 0;
        is_known = value_integer(object->subscripts.items[k].index, &index) &&
                   symbol_lower_bound(symbol, k, &lower) && index >= lower &&
                   index - lower < symbol->extents[k];
        offset += is_known ? (index - lower) * stride : 0;
        stride *= symbol->extents[k];
    }
    if (!is_known || symbol->space != SPACE_THREAD || symbol->is_dummy || symbol->is_result ||
        symbol_is_saved(symbol))
        refuse(r, object->at,
               "an equivalence is supported in device code only between local variables or their "
               "elements, without initial values");
    return offset;
}

// Adds the rest of a set that names `known`.
static void follow_set(Routine *r, MemberList *members, Member known, ExprList set)
{
    VEC_EACH (anchor, set) {
        if (value_root((*anchor)->info) != known.symbol)
            continue;
        int64_t place = known.offset + offset_within(r, (*anchor)->info);
        VEC_EACH (object, set) {
            Member member = {value_root((*object)->info),
                             place - offset_within(r, (*object)->info)};
            const Member *earlier = find_member_of(*members, member.symbol);
            if (earlier && earlier->offset != member.offset)
                refuse(r, expr_location(*object), "the equivalences put '%s' in two places",
                       member.symbol->name);
            if (!earlier)
                VEC_PUSH(*members, member);
        }
    }
}

// C++ keeps accesses of different types in order only if they are volatile.
Operand *overlay(Routine *r, const Symbol *symbol, IrExpr *address, bool is_mixed)
{
    IrVariable *variable = variable_for(r, symbol, IR_LOCAL);
    variable->is_volatile |= is_mixed;
    address = ir_cast(ir_pointer_type(variable->type), address);
    if (symbol->rank > 0) {
        variable->dimensions = declared_bounds(r, symbol);
        variable->base = address;
    } else {
        variable->by_reference = true;
        variable->initial = ir_dereference(address);
    }
    return stored_operand(r, symbol->type, variable);
}

Operand *equivalenced_operand(Routine *r, const Symbol *symbol)
{
    MemberList members = {0};
    VEC_PUSH(members, (Member){symbol, 0});
    for (int k = 0; k < members.count; k++) {
        VEC_EACH (stmt, symbol->scope->unit->body) {
            for (int n = 0; (*stmt)->kind == STMT_EQUIVALENCE && n < (*stmt)->groups.count; n++)
                follow_set(r, &members, members.items[k], (*stmt)->groups.items[n].objects);
        }
    }
    int64_t start = 0, end = 0;
    bool is_mixed = false;
    VEC_EACH (member, members) {
        const Symbol *own = member->symbol;
        start = MIN(start, member->offset);
        end = MAX(end, member->offset + type_bytes(own->type) * symbol_size(own));
        is_mixed |= !type_equal(own->type, symbol->type);
    }
    Type word = type_make(TYPE_INTEGER, 8);
    Operand *room = temporary_vector(r, word, number((end - start + word.kind - 1) / word.kind));
    IrExpr *bytes = ir_cast(ir_pointer_type(byte_type()), raw_address(r, room));
    VEC_EACH (member, members) {
        if ((member->offset - start) % type_alignment(member->symbol->type) != 0)
            refuse(r, member->symbol->at,
                   "the equivalence misaligns '%s', which is not supported in device code",
                   member->symbol->name);
        IrExpr *address = ir_address(ir_subscript(bytes, number(member->offset - start)));
        bind_symbol(r, member->symbol, overlay(r, member->symbol, address, is_mixed));
    }
    return variable_operand(r, symbol);
}
