// nvfortran passes an array's address first and any descriptor last, so a wrong interface that says
// assumed-shape does no harm there. gfortran passes the descriptor in the address's place.
#include "codegen/host_fortran/calls/externals.h"

#include "codegen/host_fortran/calls/c_interfaces.h"
#include "codegen/host_fortran/calls/mismatches.h"
#include "codegen/host_fortran/data/storage.h"
#include "codegen/host_fortran/lenient/imports.h"
#include "codegen/host_fortran/lenient/lenient.h"
#include "codegen/host_fortran/lenient/names.h"

#include <string.h>

static bool is_external(const Symbol *procedure)
{
    if (!procedure || procedure->kind != SYMBOL_PROCEDURE || procedure->is_dummy ||
        procedure->owner || procedure->bind_name || procedure->runs == RUNS_ON_DEVICE ||
        symbol_has(procedure, ATTR_POINTER) || symbol_has(procedure, ATTR_MODULE))
        return false;
    const Unit *unit = procedure->interface ? NULL : procedure->unit;
    return !unit || !unit->parent || (unit->interface && !unit->interface->interface.abstract);
}

bool is_defined_as_sequence(const Symbol *dummy, const Symbol *procedure)
{
    const Symbol *definition = is_external(procedure) ? procedure->definition : NULL;
    if (dummy->shape != SHAPE_ASSUMED || !definition || dummy->index >= definition->dummies.count)
        return false;
    const Symbol *defined = definition->dummies.items[dummy->index];
    return defined && (defined->shape == SHAPE_EXPLICIT || defined->shape == SHAPE_ASSUMED_SIZE);
}

static char word_of(const Symbol *dummy, const Symbol *procedure)
{
    if (dummy->rank != 0 && !is_sequence(dummy))
        return dummy->type.polymorphic ? WORD_OTHER : WORD_DESCRIPTOR;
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
            g_string_append_c(words, WORD_ADDRESS);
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
    if (!is_external(procedure))
        return;
    Linkage linkage = {LINK_DEFINES, procedure->name, words_of_interface(procedure), "",
                       unit_location(unit)};
    if (!unit->interface) {
        note(patcher, linkage);
        return;
    }
    linkage.role = LINK_CORRECTS;
    linkage.module = module_of(procedure);
    VEC_EACH (dummy, procedure->dummies)
        if (*dummy && is_defined_as_sequence(*dummy, procedure) && note(patcher, linkage))
            warning_at((*dummy)->at,
                       "'%s' is assumed-shape here but not in the definition of '%s', which is "
                       "followed",
                       (*dummy)->name, procedure->name);
}

static void check_against_definition(const Value *call, const Symbol *definition)
{
    const Symbol *procedure = call->symbol;
    VEC_EACH (each, definition->dummies) {
        const Symbol *dummy = *each;
        if (!dummy || word_of(dummy, definition) != WORD_DESCRIPTOR)
            continue;
        const Symbol *declared =
            dummy->index < procedure->dummies.count ? procedure->dummies.items[dummy->index] : NULL;
        if (!declared || word_of(declared, procedure) != WORD_DESCRIPTOR) {
            error_at(call->at,
                     "'%s' takes the shape of '%s' from its caller, so this call needs %s",
                     procedure->name, dummy->name,
                     declared ? "an interface that says so" : "its interface");
            return;
        }
    }
}

// The procedure may only hand the address on, so this is no error.
static void check_device_scalars(const Value *call, const Symbol *definition)
{
    for (int i = 0; i < call->operands.count && i < definition->dummies.count; i++) {
        const Value *actual = call->operands.items[i];
        const Symbol *dummy = definition->dummies.items[i];
        if (actual && dummy && value_is_variable(actual) && space_is_device(actual->space) &&
            dummy->rank == 0 && dummy->space == SPACE_HOST && !dummy->ignored)
            warning_at(actual->at,
                       "this passes a device address to the host scalar '%s' of '%s'; copy the "
                       "value to the host first",
                       dummy->name, definition->name);
    }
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

// nvfortran may find a module's procedure that no use statement imports. That stands only if the
// program has no external procedure of the name, which the link alone can tell.
static void offer_module_procedure(Patcher *patcher, const Value *call)
{
    const Symbol *found = find_in_any_module(patcher, call->symbol->name);
    if (found && found->kind == SYMBOL_PROCEDURE && !is_external(found) && found->unit &&
        !found->unit->interface && !found->bind_name && found->runs != RUNS_ON_DEVICE &&
        found->name == call->symbol->name && needs_no_interface(found, call))
        note(patcher,
             (Linkage){LINK_OFFERS, found->name, "", module_spelling(found->scope), call->at});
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
    if (call->binding || !is_external(procedure) || procedure == procedure->definition)
        return;
    hide_definition(patcher, call);
    if (procedure->definition) {
        check_against_definition(call, procedure->definition);
        if (!procedure->has_interface && procedure->definition->runs != RUNS_AS_KERNEL)
            check_device_scalars(call, procedure->definition);
        return;
    }
    Linkage linkage = {LINK_CALLS, procedure->name, words_of_call(call), module_of(procedure),
                       call->at};
    if (note(patcher, linkage) && !procedure->has_interface)
        offer_module_procedure(patcher, call);
}
