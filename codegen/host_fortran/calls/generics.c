// Of specifics that are ambiguous to gfortran, one stays in the generic, so that its name still
// exists, and every call of one names the specific. For private ones the module provides aliases:
// public generics of one specific each.
#include "codegen/host_fortran/calls/calls.h"

#include "base/arena.h"

// Names are limited to 63 characters.
static const char *alias_of(const Symbol *specific)
{
    const char *key = text_format("%s %s", specific->scope->name, specific->name);
    const char *hash = arena_adopt(g_compute_checksum_for_string(G_CHECKSUM_SHA1, key, -1), g_free);
    return text_format("cufc_%.40s_%.12s", specific->name, hash);
}

static const Symbol *specific_named(const Symbol *generic, Scope *scope, const char *name)
{
    const Symbol *symbol = scope_find(scope, name);
    for (int i = 0; i < generic->specifics.count; i++) {
        const Symbol *specific = generic->specifics.items[i];
        if (specific == symbol ||
            (specific->name == name && (specific->owner || symbol == generic)))
            return specific;
    }
    return NULL;
}

static bool needs_alias(const Symbol *generic, const Symbol *specific)
{
    return specific_is_ambiguous(generic, specific) && specific->runs != RUNS_ON_DEVICE &&
           symbol_is_module_entity(specific) && specific->scope->unit->kind == UNIT_MODULE &&
           !symbol_is_public(specific);
}

// Returns whether the specific stays in the block.
static bool patch_specific(Patcher *patcher, Stmt *block, const Symbol *generic, const char *name)
{
    Scope *scope = block->info->scope;
    const Symbol *specific = specific_named(generic, scope, name);
    if (!specific)
        return true;
    if (needs_alias(generic, specific) && g_hash_table_add(patcher->file->noted, (void *)specific))
        edit_enclose(patcher->edits, block, NULL,
                     text_format("interface %s\nprocedure %s\nend interface\npublic :: %s",
                                 alias_of(specific), name, alias_of(specific)));
    return !specific_leaves_generic(generic, specific, scope);
}

void patch_interface_block(Patcher *patcher, Stmt *block)
{
    const char *name = block->interface.name.name;
    const Symbol *generic = name ? scope_find(block->info->scope, name) : NULL;
    if (!generic || generic->kind != SYMBOL_GENERIC)
        return;
    VEC_EACH (list, block->body) {
        if ((*list)->kind != STMT_MODULE_PROCEDURE)
            continue;
        StringList kept = {0};
        VEC_EACH (specific, (*list)->names)
            if (patch_specific(patcher, block, generic, specific->name))
                VEC_PUSH(kept, specific->name);
        if (kept.count < (*list)->names.count)
            edit_replace(patcher->edits, *list,
                         kept.count > 0 ? text_format("procedure %s", comma_list(kept)) : "");
    }
    VEC_EACH (body, block->interface.bodies)
        if (!patch_specific(patcher, block, generic, (*body)->name)) {
            edit_enclose(patcher->edits, (*body)->first, "end interface\ninterface", NULL);
            edit_enclose(patcher->edits, (*body)->end, NULL,
                         text_format("end interface\ninterface %s", name));
        }
}

void patch_generic_binding(Patcher *patcher, Stmt *stmt)
{
    const Symbol *type = stmt->parent && stmt->parent->info ? stmt->parent->info->symbol : NULL;
    const Symbol *generic =
        type && type->derived && type->derived->members
            ? g_hash_table_lookup(type->derived->members, stmt->generic.name.name)
            : NULL;
    if (!generic)
        return;
    StringList kept = {0};
    VEC_EACH (name, stmt->generic.specifics) {
        const Symbol *binding = specific_named(generic, type->scope, name->name);
        if (binding && specific_is_ambiguous(generic, binding) &&
            g_hash_table_add(patcher->file->noted, (void *)binding))
            edit_enclose(
                patcher->edits, stmt, NULL,
                text_format("generic, public :: cufc_%.58s => %s", name->name, name->name));
        if (!binding || !specific_leaves_generic(generic, binding, binding->scope))
            VEC_PUSH(kept, name->name);
    }
    Span names = {stmt->generic.specifics.items[0].span.begin, stmt->span.end};
    if (kept.count == 0)
        edit_replace(patcher->edits, stmt, "");
    else if (kept.count < stmt->generic.specifics.count)
        edit_span(patcher->edits, stmt->source, names, comma_list(kept));
}

// ---- Calls ----

static const char *callable_name(Patcher *patcher, const Value *call)
{
    const Symbol *specific = call->symbol;
    const char *name = scope_name_of(patcher->frame->scope, specific);
    if (name && specific->name != value_generic(call)->name)
        return name;
    if (!symbol_is_module_entity(specific))
        return specific->name;
    // A private specific without an alias is not ambiguous in the generic of its own module.
    const char *remote = symbol_is_public(specific) ? specific->name : value_generic(call)->name;
    if (needs_alias(scope_find(specific->scope, value_generic(call)->name), specific))
        remote = alias_of(specific);
    name = alias_of(specific);
    add_use(patcher,
            text_format("%s, only: %s => %s", module_spelling(specific->scope), name, remote));
    return name;
}

static const char *operand_list(const Patcher *patcher, const Value *call)
{
    StringList operands = {0};
    for (int i = 0; i < call->operands.count; i++) {
        const Value *operand = call->operands.items[i];
        if (operand &&
            !(value_binding(call) && call->base && operand->syntax == call->base->syntax))
            VEC_PUSH(operands, text_of(patcher, operand));
    }
    return comma_list(operands);
}

void name_specific(Patcher *patcher, Value *call)
{
    if (!value_generic(call) || !call->symbol ||
        !specific_is_ambiguous(value_generic(call),
                               value_binding(call) ? value_binding(call) : call->symbol))
        return;
    const char *name =
        value_binding(call) && call->base
            ? text_format("%s%%cufc_%.58s", text_of(patcher, call->base), value_binding(call)->name)
            : callable_name(patcher, call);
    const Stmt *stmt = patcher->frame->stmt;
    if (call == stmt->info->call && stmt->kind == STMT_CALL)
        edit_expr(patcher->edits, stmt->call.procedure, name);
    else if (call == stmt->info->call)
        edit_replace(patcher->edits, stmt,
                     text_format("call %s(%s)", name, operand_list(patcher, call)));
    else if (call->syntax->kind == EXPR_APPLY)
        edit_expr(patcher->edits, call->syntax->apply.base, name);
    else
        rewrite(patcher, call, text_format("%s(%s)", name, operand_list(patcher, call)));
}
