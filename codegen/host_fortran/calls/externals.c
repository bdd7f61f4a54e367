// Records what each external procedure receives from this file, a machine word at a time.
#include "codegen/host_fortran/calls/calls.h"

#include "codegen/host_fortran/lenient/lenient.h"

#include <string.h>

static char word_of(const Symbol *dummy, const Symbol *procedure)
{
    if (dummy->rank != 0 && !is_sequence(dummy))
        return dummy->type.polymorphic ? WORD_OTHER : WORD_DESCRIPTOR;
    if (dummy->is_host_scalar && dummy->type.class < TYPE_CHARACTER && type_is_known(dummy->type) &&
        dummy->type.kind <= 8 && !symbol_has(dummy, ATTR_VALUE))
        return (char)(WORD_HOST_SCALAR + type_bytes(dummy->type));
    if (!symbol_has(dummy, ATTR_VALUE) || procedure->runs == RUNS_AS_KERNEL ||
        dummy->type.class == TYPE_INTEGER || dummy->type.class == TYPE_LOGICAL)
        return WORD_ADDRESS;
    return dummy->type.class == TYPE_REAL && dummy->type.kind <= 8 ? WORD_REAL : WORD_OTHER;
}

static int leading_words(const Symbol *procedure)
{
    const Symbol *result = procedure->result;
    if (!result)
        return procedure->runs == RUNS_AS_KERNEL;
    return result->type.class == TYPE_CHARACTER ? 2 : result->rank > 0;
}

static const char *words_of_interface(const Symbol *procedure)
{
    GString *words = text_buffer();
    int trailing = 0;
    for (int i = leading_words(procedure); i > 0; i--)
        g_string_append_c(words, WORD_HIDDEN);
    VEC_EACH (each, procedure->dummies) {
        const Symbol *dummy = *each;
        if (!dummy)
            continue;
        g_string_append_c(words, word_of(dummy, procedure));
        trailing += dummy->type.class == TYPE_CHARACTER ||
                    (symbol_has(dummy, ATTR_VALUE) && symbol_has(dummy, ATTR_OPTIONAL));
    }
    for (; trailing > 0; trailing--)
        g_string_append_c(words, WORD_HIDDEN);
    if (procedure->result && procedure->result->type.class == TYPE_DERIVED)
        g_string_append_c(words, WORD_OTHER);
    return words->str;
}

static const char *words_of_call(const Value *call)
{
    if (call->symbol->has_interface)
        return words_of_interface(call->symbol);
    GString *words = text_buffer();
    VEC_EACH (actual, call->operands)
        if (*actual && (!(*actual)->syntax || (*actual)->syntax->kind != EXPR_LABEL))
            g_string_append_c(words, (*actual)->rank == 0 && value_on_device(*actual)
                                         ? WORD_DEVICE_SCALAR
                                         : WORD_ADDRESS);
    return words->str;
}

// Returns whether it is new.
static bool note(Patcher *patcher, Linkage linkage)
{
    if (!note_once(patcher, text_format("%c %s %s %s", linkage.role, linkage.name, linkage.words,
                                        linkage.module)))
        return false;
    VEC_PUSH(patcher->file->linkages, linkage);
    return true;
}

static const char *module_of(const Symbol *procedure)
{
    const Scope *module = procedure->has_interface ? scope_module(procedure->scope) : NULL;
    return module ? module->name : "";
}

void note_external_unit(Patcher *patcher, const Unit *unit)
{
    const Symbol *procedure = unit->info->symbol;
    if (!has_fortran_linkage(procedure))
        return;
    Type type = procedure->type;
    const char *result =
        !procedure->result || type.class == TYPE_INTEGER || type.class == TYPE_LOGICAL ? "long"
        : type.class == TYPE_REAL && type.kind <= 8                                    ? "double"
                                                                                       : "";
    Linkage linkage = {LINK_DEFINES, procedure->name, words_of_interface(procedure), result,
                       unit_location(unit)};
    if (!unit->interface) {
        note(patcher, linkage);
        return;
    }
    linkage.role = LINK_CORRECTS;
    linkage.module = module_of(procedure);
    VEC_EACH (dummy, procedure->dummies)
        if (*dummy && is_defined_as_sequence(*dummy, procedure))
            note(patcher, linkage);
}

static bool needs_no_interface(const Symbol *procedure, const Value *call)
{
    VEC_EACH (dummy, procedure->dummies)
        if (*dummy && symbol_has(*dummy, ATTR_VALUE) && procedure->runs != RUNS_AS_KERNEL)
            return false;
    return procedure->dummies.count == call->operands.count &&
           procedure->is_function == call->symbol->is_function &&
           (!procedure->is_function || (procedure->result && procedure->result->rank == 0 &&
                                        type_equal(procedure->type, call->type))) &&
           !strchr(words_of_interface(procedure), WORD_DESCRIPTOR);
}

void note_external_reference(Patcher *patcher, const Symbol *procedure)
{
    if (loses_binding(procedure))
        rename_symbol(patcher, procedure->name, procedure->bind_name, false);
}

void note_external_call(Patcher *patcher, const Value *call)
{
    const Symbol *procedure = call->symbol;
    note_external_reference(patcher, procedure);
    if (value_binding(call) || !has_fortran_linkage(procedure) || procedure->definition)
        return;
    Linkage linkage = {LINK_CALLS, procedure->name, words_of_call(call), module_of(procedure),
                       call->at};
    if (note(patcher, linkage) && !procedure->has_interface) {
        // nvfortran may find a module's procedure that no use statement imports. That stands only
        // if the program has no external procedure of the name, which the link alone can tell.
        const Symbol *found = find_in_any_module(patcher->frame->scope, call->symbol->name);
        if (found && found->kind == SYMBOL_PROCEDURE && !has_fortran_linkage(found) &&
            found->unit && !found->unit->interface && !found->bind_name &&
            found->runs != RUNS_ON_DEVICE && found->name == call->symbol->name &&
            needs_no_interface(found, call))
            note(patcher,
                 (Linkage){LINK_OFFERS, found->name, "", module_spelling(found->scope), call->at});
    }
}
