// gfortran refuses some calls only because it sees the definition in the same file. They are made
// under an alias, which is renamed in the object.
#include "codegen/host_fortran/lenient/lenient.h"

#include "codegen/host_fortran/calls/calls.h"
#include "codegen/host_fortran/data/data.h"

// gfortran adds an underscore to a name, unless it is told not to.
void rename_symbol(Patcher *patcher, const char *name, const char *symbol, bool is_fortran)
{
    if (!note_once(patcher, text_format("rename %s", name)))
        return;
    VEC_PUSH(patcher->file->renames, text_format("%s_=%s%s", name, symbol, is_fortran ? "_" : ""));
    if (is_fortran)
        VEC_PUSH(patcher->file->renames, text_format("%s=%s", name, symbol));
}

static const char *unseen_name(Patcher *patcher, const char *name)
{
    const char *alias = text_format("cufc_unseen_%.51s", name);
    rename_symbol(patcher, alias, name, true);
    return alias;
}

static bool is_named_like_module(const Patcher *patcher, const Symbol *subroutine)
{
    VEC_EACH (module, patcher->file->modules)
        if ((*module)->name == subroutine->name)
            return !subroutine->is_function;
    return false;
}

// A kernel's stub has target dummies.
static bool wants_interface(const Symbol *definition)
{
    VEC_EACH (dummy, definition->dummies)
        if (*dummy && (symbol_has(*dummy, ATTR_OPTIONAL) || symbol_has(*dummy, ATTR_TARGET) ||
                       symbol_has(*dummy, ATTR_VOLATILE) || symbol_has(*dummy, ATTR_ASYNCHRONOUS)))
            return true;
    return definition->runs == RUNS_AS_KERNEL;
}

static bool is_refused(const Value *call, const Symbol *definition)
{
    if (call->operands.count != definition->dummies.count)
        return false;
    bool is_plain = definition->is_function && definition->result->rank == 0 &&
                    (type_is_numeric(definition->type) || definition->type.class == TYPE_LOGICAL);
    if (call->type.class == TYPE_NONE)
        return definition->is_function ? is_plain : wants_interface(definition);
    return is_plain && type_is_known(definition->type) &&
           (wants_interface(definition) || needs_numeric_conversion(call->type, definition->type));
}

void hide_definition(Patcher *patcher, const Value *call)
{
    const Symbol *procedure = call->symbol, *definition = procedure->definition;
    if (procedure->has_interface ||
        !(is_named_like_module(patcher, procedure) || (definition && is_refused(call, definition))))
        return;
    const char *alias = unseen_name(patcher, procedure->name);
    if (call->type.class == TYPE_NONE) {
        edit_expr(patcher->edits, patcher->frame->stmt->call.procedure, alias);
        return;
    }
    add_declaration(patcher,
                    text_format("%s, external :: %s", type_spelling(definition->type), alias));
    edit_expr(patcher->edits, call->syntax->apply.base, alias);
    if (!needs_numeric_conversion(call->type, definition->type))
        return;
    warning_at(call->at, "'%s' is defined as %s, so its result is converted", procedure->name,
               type_spelling(definition->type));
    rewrite(patcher, call, converted(patcher, text_of(patcher, call), call->type));
}

void respell_external(Patcher *patcher, const Unit *unit)
{
    if (unit->kind != UNIT_SUBROUTINE || unit->parent || unit->info->symbol->bind_name ||
        !is_named_like_module(patcher, unit->info->symbol))
        return;
    edit_span(patcher->edits, unit->first->source, unit->heading->name.span,
              unseen_name(patcher, unit->name));
    edit_replace(patcher->edits, unit->end, "end");
}
