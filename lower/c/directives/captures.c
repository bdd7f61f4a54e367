// Decides how each host variable reaches a compute construct. The host takes members out of structs
// where it can, so that `grid->u[i]` costs a kernel what `u[i]` does.
#include "base/text.h"
#include "lower/c/lowering.h"
#include "sema/directives/rules.h"

enum { LARGEST_VALUE_BYTES = 2048 };

CExprList c_uses_of(const CRegion *region, const CExpr *path)
{
    CExprList uses = {0},
              names = c_references_in(c_root_name(path)->symbol, region->statement->body->span);
    VEC_EACH (name, names) {
        CExpr *use = (*name)->access == C_ACCESS_NONE ? NULL : *name;
        while (use && !c_same_expr(use, path))
            use = use->parent;
        if (use)
            VEC_PUSH(uses, use);
    }
    return uses;
}

static unsigned actions_on(const CStmt *construct, const CExpr *path)
{
    const CItem *item = c_visible_item(construct, path);
    const CSymbol *symbol = c_named_symbol(path);
    return item                         ? item->clause->actions
           : symbol && symbol->declared ? symbol->declared->actions
                                        : 0;
}

// ---- Members ----

// Whether a member that travels by value may also be changed, or seen to change, under another
// name.
static bool has_other_name(const CRegion *region, const CExpr *member)
{
    VEC_EACH (other, region->objects)
        if ((*other)->field == member->field && (*other)->access != C_ACCESS_NONE &&
            (c_modifies((*other)->access) || c_modifies(member->access)) &&
            (member->type->kind == C_TYPE_POINTER || !c_same_expr(*other, member)))
            return true;
    return false;
}

// Whether the construct uses a struct, or a pointer to one, only to name members that can travel.
static bool is_opened(CBody *body, const CExpr *object)
{
    object = c_ungrouped(object);
    const CSymbol *symbol = object->kind == C_EXPR_NAME ? object->symbol : NULL;
    const bool is_pointer = object->type->kind == C_TYPE_POINTER;
    if (symbol ? symbol->kind != C_SYMBOL_VARIABLE || symbol->is_device_local ||
                     g_hash_table_contains(body->variables, symbol) || c_is_constant_data(symbol) ||
                     symbol->flags & (C_SPEC_DEVICE_DATA | C_SPEC_SHARED) ||
                     (symbol->declared && c_is_static(symbol) && !is_pointer)
               : (object->kind != C_EXPR_MEMBER && object->kind != C_EXPR_DEREFERENCE) ||
                     !is_opened(body, c_operand(object, 0)))
        return false;
    if ((!is_pointer && (!object->type->record || object->type->record->is_union)) ||
        actions_on(body->region->statement, object) & DATA_DEVICE)
        return false;
    const CExprList uses = c_uses_of(body->region, object);
    VEC_EACH (use, uses) {
        const CExpr *next = (*use)->parent;
        while (next && next->kind == C_EXPR_GROUP)
            next = next->parent;
        if (!next || next->kind != (is_pointer ? C_EXPR_DEREFERENCE : C_EXPR_MEMBER))
            return false;
        if (!is_pointer && (!next->field->name || next->field->is_bit_field ||
                            (c_is_scalar(next->type) && has_other_name(body->region, next))))
            return false;
    }
    return true;
}

// A struct or a pointer on the way to a member that travels is not asked about.
bool c_is_passed_apart(CBody *body, const CExpr *member)
{
    return c_root_name(member) && (c_find_argument(body->launch->arguments, member) ||
                                   is_opened(body, c_operand(member, 0)));
}

// ---- Variables ----

static bool holds_pointer(const CType *type)
{
    type = c_leaf_type(type);
    for (int k = 0; type->record && k < type->record->fields.count; k++)
        if (holds_pointer(type->record->fields.items[k].type))
            return true;
    return type->kind == C_TYPE_POINTER;
}

// Whether the host sees what the construct assigns to a scalar. Data regions round an OpenMP
// construct have no say in that.
static bool is_shared(const CStmt *construct, const CExpr *path)
{
    const Directive *directive = &construct->pragma->directive;
    const CItem *item = directive->is_openmp ? c_find_item(construct, CLAUSE_DATA, path)
                                             : c_visible_item(construct, path);
    return path->kind != C_EXPR_NAME || path->symbol->declared || path->type->record ||
           (item && !item->ranges.count) || c_find_item(construct, CLAUSE_REDUCTION, path) ||
           c_find_item(construct, CLAUSE_LAST_PRIVATE, path) ||
           c_find_item(construct, CLAUSE_LINEAR, path);
}

static void capture_value(CBody *body, CArgument *argument)
{
    const CStmt *construct = body->region->statement;
    const CExpr *path = argument->path;
    IrVariable *input = c_new_input(body, argument, c_variable_name(path), path->token->at);
    c_tie_to_host(body->lowering, input, path);
    input->is_mapped = is_shared(construct, path);
    input->is_private = !input->is_mapped && !(c_roles(construct) & ACC_KERNELS);
}

static void capture_target(CBody *body, CArgument *argument)
{
    const CStmt *construct = body->region->statement;
    const CExpr *path = argument->path;
    // With unified memory, the data directives round the construct do nothing.
    const CItem *item = body->lowering->result->program->unit->requires_unified_memory
                            ? c_find_item(construct, CLAUSE_DATA, path)
                            : c_visible_item(construct, path);
    const CSymbol *symbol = c_named_symbol(path);
    const bool is_named = (item && item->ranges.count) ||
                          (symbol && symbol->declared && !c_is_static(symbol)) ||
                          actions_on(construct, path) & (DATA_DEVICE | DATA_OPTIONAL);
    const CExprList uses = c_uses_of(body->region, path);
    argument->may_be_end = path->type->kind == C_TYPE_POINTER;
    VEC_EACH (use, uses) {
        if ((*use)->is_only_tested)
            continue;
        argument->may_be_end &= (*use)->is_upper_end;
        argument->is_expected |= !is_named && ((*use)->reads_target || (*use)->writes_target ||
                                               !construct->pragma->directive.is_openmp);
    }
    argument->actions |= actions_on(construct, path) & DATA_DEVICE;
    IrVariable *input = c_new_input(body, argument, c_variable_name(path), path->token->at);
    if (path->type->kind == C_TYPE_POINTER)
        c_declare_pointer_view(body, input, path->type, &body->function->body);
}

static bool defaults_to_present(const CStmt *directive)
{
    if (directive->pragma->directive.is_openmp)
        return false;
    while (directive && !(c_roles(directive) && c_find_clause(directive, CLAUSE_DEFAULT)))
        directive = directive->parent;
    return directive && has_modifier(c_find_clause(directive, CLAUSE_DEFAULT), "present");
}

static void declare_view(CBody *body, CArgument *argument, IrVariable *input, const CType *array)
{
    if (c_leaf_type(array)->qualifiers & (C_SPEC_VOLATILE | C_SPEC_ATOMIC))
        return;
    IrVariable *view = c_new_view(body, input->name, input->at, array);
    view->base = ir_use(input);
    view->may_alias = input->may_alias;
    ir_append_declare(&body->function->body, view);
    argument->value = ir_use(view);
}

static void capture_object(CBody *body, CArgument *argument)
{
    const CStmt *construct = body->region->statement;
    const CExpr *path = argument->path;
    argument->actions = c_visible_item(construct, path)
                            ? actions_on(construct, path) & DATA_OPTIONAL
                        : defaults_to_present(construct) ? DATA_PRESENT
                                                         : 0;
    IrVariable *input = c_new_input(body, argument, c_variable_name(path), path->token->at);
    if (path->type->kind == C_TYPE_ARRAY)
        declare_view(body, argument, input, path->type);
}

static bool is_changed_on_device(const CSymbol *symbol)
{
    VEC_EACH (name, symbol->references)
        if ((*name)->in_device_code && c_modifies((*name)->access))
            return true;
    return false;
}

IrExpr *c_capture_for_construct(CBody *body, const CExpr *path)
{
    CArgument *argument = c_find_argument(body->launch->arguments, path);
    if (argument)
        return argument->value;
    const CType *type = path->type;
    const CStmt *construct = body->region->statement;
    const CSymbol *root = c_root_name(path)->symbol;
    const CUsage usage = c_usage_of(body->region, path);
    const bool is_changed = usage.change || usage.escape || usage.atomic;
    // Routines work on the device's copy of such a variable, so the construct must too.
    const bool is_common = path->kind == C_EXPR_NAME && root->declared && root->at_file_scope &&
                           !(root->declared->actions & DATA_DEVICE) &&
                           (is_changed_on_device(root) || body->lowering->has_foreign_routines);
    // Through its address, or atomically, a mapped scalar is worked on where it lies.
    const bool stays = (usage.escape || usage.atomic) && c_is_arithmetic(type) &&
                       c_visible_item(construct, path) && is_shared(construct, path) &&
                       !c_find_item(construct, CLAUSE_REDUCTION, path);
    const bool is_common_to_blocks =
        body->blocks && is_changed && type->kind != C_TYPE_ARRAY && is_shared(construct, path);
    const CPassing passing =
        type->kind == C_TYPE_ARRAY ? c_is_complete(type) ? C_PASS_OBJECT : C_PASS_TARGET
        : is_common || stays || is_common_to_blocks ? C_PASS_OBJECT
        : type->kind == C_TYPE_POINTER              ? is_changed ? C_PASS_MOVING : C_PASS_TARGET
        : type->record &&
                (is_changed || holds_pointer(type) || c_size_of(type) > LARGEST_VALUE_BYTES)
            ? C_PASS_OBJECT
            : C_PASS_SHARED;
    argument = c_new_argument(passing, path, type);
    c_check_passable(body, type, argument->text, path->token->at);
    if (passing == C_PASS_TARGET)
        capture_target(body, argument);
    else if (passing == C_PASS_OBJECT)
        capture_object(body, argument);
    else
        capture_value(body, argument);
    if (body->blocks && is_changed && (passing == C_PASS_SHARED || passing == C_PASS_MOVING)) {
        argument->value = c_share_in_team(body, argument->value->variable);
        argument->value->variable->is_private = true;
    }
    IrVariable *variable = argument->value->variable;
    if (root->at_file_scope && passing == C_PASS_OBJECT)
        (variable->rank ? variable->base->variable : variable)->exported_by =
            c_exporter_name(body->lowering, root);
    if (argument->is_expected && (type->kind == C_TYPE_ARRAY || defaults_to_present(construct)))
        argument->actions |= DATA_PRESENT;
    else if (argument->is_expected &&
             (!construct->pragma->directive.is_openmp ||
              body->lowering->result->program->unit->requires_unified_memory))
        argument->reach = c_find_reach(body, path);
    return argument->value;
}

// ---- Clauses ----

static IrExpr *capture_number(CBody *body, const char *text, Location at)
{
    CArgument *argument = c_new_argument(C_PASS_NUMBER, NULL, c_basic(C_LONG));
    argument->text = text;
    return ir_use(c_new_input(body, argument, "given", at));
}

IrExpr *c_lower_clause_value(CBody *body, const CStmt *directive, const CExpr *value)
{
    if (value->is_constant || !(c_roles(directive) & ACC_COMPUTE))
        return ir_cast(long_type(), c_lower_value(body, value));
    return capture_number(body, c_span_text(value->span), value->span.first->at);
}

IrExpr *c_capture_host_answer(CBody *body, const CSymbol *function, const CToken *at)
{
    static const char *const ANSWERS[][2] = {
        {"omp_get_device_num", "cufc_c_device_number()"},
        {"omp_get_num_devices", "omp_get_num_devices()"},
        {"omp_get_initial_device", "omp_get_initial_device()"}};
    for (size_t k = 0; c_is_construct(body->region) && k < G_N_ELEMENTS(ANSWERS); k++)
        if (function->token->is_system && text_equal(function->name, ANSWERS[k][0]))
            return ir_cast(int_type(), capture_number(body, ANSWERS[k][1], at->at));
    return NULL;
}

IrExpr *c_capture_first_value(CBody *body, const CItem *item)
{
    const CType *type = item->object->type;
    const bool is_array = type->kind == C_TYPE_ARRAY || item->ranges.count;
    const bool is_large = !is_array && c_size_of(type) > LARGEST_VALUE_BYTES;
    CArgument *argument = c_new_argument(is_array || is_large           ? C_PASS_PRIVATE
                                         : type->kind == C_TYPE_POINTER ? C_PASS_MOVING
                                                                        : C_PASS_SHARED,
                                         NULL, type);
    argument->text = c_span_text(item->object->span);
    argument->item = item;
    IrVariable *input = c_new_input(body, argument, argument->text, item->span.first->at);
    if (argument->passing != C_PASS_PRIVATE) {
        c_tie_to_host(body->lowering, input, item->object);
        input->is_private = true;
    }
    if (is_array)
        declare_view(body, argument, input,
                     type->kind == C_TYPE_ARRAY ? type : c_array_of(type->target, C_UNKNOWN_COUNT));
    return argument->value;
}
