// The table of forgiven expressions, and the respelling of names that gfortran cannot read.
#include "codegen/host/leniency.h"

#include <inttypes.h>

// Returns the new text of a value, or NULL if it does not apply.
typedef const char *Rewrite(Patcher *patcher, const Value *value);

// A BOZ constant may stand wherever a number may.
static const char *boz_as_number(Patcher *patcher, const Value *value)
{
    int64_t number = 0;
    int kind = value->type.kind;
    if (!value->is_boz)
        return NULL;
    if (value->type.class == TYPE_REAL)
        return text_format("real(%s, %d)", text_of(patcher, value), kind);
    if (!value_integer(value, &number))
        return NULL;
    // The most negative integer has no literal.
    if (number < 0)
        return text_format("(%" PRId64 "_%d - 1_%d)", number + 1, kind, kind);
    return text_format("%" PRId64 "_%d", number, kind);
}

// == and /= compare logicals, and bind more tightly than .eqv. would.
static const char *logical_comparison(Patcher *patcher, const Value *value)
{
    if (value->kind != VALUE_BINARY || (value->op != OP_EQ && value->op != OP_NE))
        return NULL;
    const Value *left = value->operands.items[0];
    const Value *right = value->operands.items[1];
    if (left->type.class != TYPE_LOGICAL || right->type.class != TYPE_LOGICAL)
        return NULL;
    return text_format("(%s %s %s)", text_of(patcher, left),
                       value->op == OP_EQ ? ".eqv." : ".neqv.", text_of(patcher, right));
}

static Rewrite *const rewrites[] = {boz_as_number, logical_comparison};

void forgive_value(Patcher *patcher, Value *value)
{
    for (size_t i = 0; value->syntax && i < G_N_ELEMENTS(rewrites); i++) {
        const char *text = rewrites[i](patcher, value);
        if (text)
            rewrite(patcher, value, text);
    }
}

void forgive_condition(Patcher *patcher, const Value *condition)
{
    if (condition && condition->type.class == TYPE_INTEGER)
        rewrite(patcher, condition, text_format("(%s) /= 0", text_of(patcher, condition)));
}

const char *host_spelling(const char *name)
{
    return name[0] == '_' ? text_format("cufc%s", name) : name;
}

static void respell(Patcher *patcher, const Stmt *stmt, Name name)
{
    if (name.name && name.name[0] == '_')
        edit_span(patcher->edits, stmt->source, name.span, host_spelling(name.name));
}

static void respell_use(Patcher *patcher, Stmt *stmt)
{
    VEC_EACH (item, stmt->use.items)
        if (item->local[0] == '_' || item->remote[0] == '_')
            edit_span(
                patcher->edits, stmt->source, item->span,
                text_format("%s => %s", host_spelling(item->local), host_spelling(item->remote)));
}

void respell_names(Patcher *patcher, Stmt *stmt)
{
    switch (stmt->kind) {
    case STMT_USE:
        respell_use(patcher, stmt);
        break;
    case STMT_ATTRIBUTE:
        VEC_EACH (entity, stmt->declaration.entities)
            respell(patcher, stmt, (Name){entity->name, entity->name_span});
        break;
    case STMT_INTERFACE:
        respell(patcher, stmt, stmt->interface.name);
        respell_names(patcher, stmt->end);
        VEC_EACH (list, stmt->body)
            respell_names(patcher, *list);
        break;
    case STMT_MODULE_PROCEDURE:
        VEC_EACH (name, stmt->names)
            respell(patcher, stmt, *name);
        break;
    case STMT_END:
        respell(patcher, stmt, stmt->end_name);
        break;
    default:
        break;
    }
}
