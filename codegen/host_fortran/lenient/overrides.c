// The procedure that stands in a binding for one that overrides loosely. It has the dummies of the
// overridden procedure, and hands them on.
#include "codegen/host_fortran/lenient/lenient.h"

#include "codegen/host_fortran/data/data.h"

#include <inttypes.h>
#include <string.h>

// Bounds that are not constant name the overridden procedure's dummies, as these now are.
static const char *bound_text(const Value *bound, const char *otherwise)
{
    int64_t known = 0;
    return value_integer(bound, &known) ? text_format("%" PRId64, known)
           : bound                      ? expr_text(bound->syntax)
                                        : otherwise;
}

static const char *declare_like(Patcher *patcher, Scope *module, const Symbol *model, Type type,
                                const char *name)
{
    static const AttrKind kept[] = {ATTR_ALLOCATABLE, ATTR_ASYNCHRONOUS, ATTR_CONTIGUOUS,
                                    ATTR_OPTIONAL,    ATTR_POINTER,      ATTR_TARGET,
                                    ATTR_VALUE,       ATTR_VOLATILE};
    static const char *const intents[] = {NULL, "intent(in)", "intent(out)", "intent(inout)"};
    StringList attributes = {0}, bounds = {0};
    VEC_PUSH(attributes, type_text(patcher, module, type));
    if (type.class == TYPE_CHARACTER && type.length == NOT_CONSTANT)
        attributes.items[0] = text_format(
            "character(%s)", bound_text(model->length, model->assumed_length ? "*" : ":"));
    if (model->intent)
        VEC_PUSH(attributes, intents[model->intent]);
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        if (symbol_has(model, kept[i]) && (kept[i] != ATTR_CONTIGUOUS || !loses_contiguous(model)))
            VEC_PUSH(attributes, attribute_spelling(kept[i]));
    for (int axis = 0; axis < model->rank; axis++)
        VEC_PUSH(bounds,
                 text_format("%s:%s",
                             bound_text(model->bounds[axis].lower, is_sequence(model) ? "1" : ""),
                             bound_text(model->bounds[axis].upper, is_sequence(model) ? "*" : "")));
    if (model->shape == SHAPE_ASSUMED_RANK)
        VEC_PUSH(bounds, "..");
    return text_format("%s :: %s%s", comma_list(attributes), name,
                       bounds.count ? text_format("(%s)", comma_list(bounds)) : "");
}

static const char *forwarder(Patcher *patcher, const Symbol *binding, const Symbol *first,
                             const char *name, const char *callee)
{
    Scope *module = binding->owner->scope;
    StringList dummies = {0}, actuals = {0};
    const char *declarations = NULL, *before = NULL, *after = NULL;
    for (int i = 0; i < first->dummies.count; i++) {
        const Symbol *own = binding->dummies.items[i], *dummy = first->dummies.items[i];
        bool is_object = i == passed_object_position(binding);
        VEC_PUSH(dummies, dummy->name);
        VEC_PUSH(actuals, dummy->name);
        const char *declaration =
            declare_like(patcher, module, dummy, is_object ? own->type : dummy->type, dummy->name);
        declarations = dummy->rank || dummy->type.class == TYPE_CHARACTER // may name the scalars
                           ? join_lines(declarations, declaration)
                           : join_lines(declaration, declarations);
        if (is_object || !is_narrower_pointer(own, dummy))
            continue;
        const char *narrow = VEC_LAST(actuals) = fresh_name(patcher, "narrow");
        Type extension = own->type;
        extension.polymorphic = false;
        const char *type = type_text(patcher, module, extension) + strlen("type");
        declarations =
            join_lines(declarations, text_format("%s, pointer :: %s",
                                                 type_text(patcher, module, own->type), narrow));
        before = join_lines(before, text_format("nullify (%s)", narrow));
        if (dummy->intent != INTENT_OUT)
            before = text_format("%s\nif (associated(%s)) then\nselect type (%s)\nclass is %s\n"
                                 "%s => %s\nclass default\nerror stop \"the argument '%s' of '%s' "
                                 "points at another type\"\nend select\nend if",
                                 before, dummy->name, dummy->name, type, narrow, dummy->name,
                                 own->name, callee);
        if (dummy->intent != INTENT_IN)
            after = join_lines(after, text_format("%s => %s", dummy->name, narrow));
    }
    const Symbol *result = first->result;
    const char *call = text_format("%s(%s)", callee, comma_list(actuals));
    if (result)
        declarations = join_lines(
            declarations, declare_like(patcher, module, result, result->type, "cufc_result"));
    call = result ? text_format("cufc_result %s %s", symbol_has(result, ATTR_POINTER) ? "=>" : "=",
                                call)
                  : text_format("call %s", call);
    const char *prefix = !symbol_is_elemental(binding)
                             ? (symbol_is_pure(binding) ? "pure recursive" : "recursive")
                         : symbol_is_pure(binding) ? "elemental"
                                                   : "impure elemental";
    const char *kind = result ? "function" : "subroutine";
    return text_format("%s %s %s(%s)%s\n%s\nend %s", prefix, kind, name, comma_list(dummies),
                       result ? " result(cufc_result)" : "",
                       join_lines(join_lines(declarations, before), join_lines(call, after)), kind);
}

void forward_overrides(Patcher *patcher, const DerivedType *type, GString *procedures)
{
    VEC_EACH (each, type->bindings) {
        const Symbol *binding = *each, *first = loosely_overridden(binding);
        if (!first)
            continue;
        const Mention *mention = binding->mentions.items;
        const Entity *entity = mention->entity;
        const char *name = fresh_name(patcher, text_format("%.40s", type->name));
        edit_span(patcher->edits, mention->stmt->source, entity->span,
                  text_format("%s%s => %s", strstr(mention->stmt->source->text, "::") ? "" : ":: ",
                              binding->name, name));
        const AttrSpec *pass = attribute_find(&mention->stmt->declaration.attributes, ATTR_PASS);
        if (pass && pass->name && passed_object_position(binding) >= 0)
            edit_span(patcher->edits, mention->stmt->source, pass->span,
                      text_format("pass(%s)",
                                  first->dummies.items[passed_object_position(binding)]->name));
        g_string_append_printf(procedures, "%s\n",
                               forwarder(patcher, binding, first, name,
                                         entity->initial ? entity->initial->name : binding->name));
    }
}
