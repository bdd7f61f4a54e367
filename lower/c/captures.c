// Decides how each host variable reaches device code. A loop's variables are arguments of its
// launcher; the globals that a kernel or device function reads come through exporters.
#include "base/arena.h"
#include "base/text.h"
#include "ir/region.h"
#include "lower/c/lowering.h"

enum { LARGEST_VALUE_BYTES = 2048 };

// ---- Arguments ----

CArgument *c_new_argument(CPassing passing, const CExpr *path, const CType *type)
{
    CArgument *argument = NEW(CArgument);
    *argument = (CArgument){passing, path ? c_span_text(path->span) : NULL, type, .path = path};
    return argument;
}

IrVariable *c_new_input(CBody *body, CArgument *argument, const char *name, Location at)
{
    const CType *type = argument->type;
    bool is_array = type->kind == C_TYPE_ARRAY;
    const CPassing passing = argument->passing;
    bool is_value = passing == C_PASS_VALUE || passing == C_PASS_EXTENT ||
                    passing == C_PASS_SHARED || passing == C_PASS_MOVING ||
                    passing == C_PASS_NUMBER;
    bool is_pointer =
        is_array || passing == C_PASS_POINTER || passing == C_PASS_TARGET ||
        ((passing == C_PASS_COPY || passing == C_PASS_PRIVATE) && type->kind == C_TYPE_POINTER);
    IrVariable *input =
        ir_variable(name, at, IR_INPUT, c_ir_type(body, is_array ? c_pointer_to(type) : type));
    input->source =
        (IrSource){argument->exporter, .part = is_value ? IR_PART_VALUE : IR_PART_ADDRESS};
    input->by_reference = !is_value && !is_pointer;
    input->is_volatile =
        input->by_reference && (type->qualifiers & (C_SPEC_VOLATILE | C_SPEC_ATOMIC));
    input->may_alias = !is_value && !(type->qualifiers & C_SPEC_RESTRICT);
    argument->value = ir_use(input);
    if (!argument->exporter) {
        input->source.argument = body->launch->arguments.count;
        VEC_PUSH(body->launch->arguments, argument);
    }
    return input;
}

// Gives each thread, or each iteration, a copy of the input that it may change.
static IrVariable *own_copy(CBody *body, IrVariable *input)
{
    IrVariable *copy = ir_variable(input->name, input->at, IR_LOCAL, input->type);
    copy->initial = ir_use(input);
    ir_append_declare(&body->hoisted, copy);
    return copy;
}

static bool is_function_pointer(const CType *type)
{
    return type->kind == C_TYPE_POINTER && type->target->kind == C_TYPE_FUNCTION;
}

void c_check_passable(const CBody *body, const CType *type, const char *name, Location at)
{
    if (is_function_pointer(type))
        c_reject(body->lowering, at,
                 "'%s' holds the host's address of a function, which device code cannot call",
                 name);
}

void c_bind_kernel_parameter(CBody *body, const CSymbol *parameter)
{
    bool is_checked = parameter->type->kind == C_TYPE_POINTER && parameter->references.count > 0;
    if (parameter->is_unnamed)
        c_reject(body->lowering, parameter->token->at, "a kernel's parameters need names");
    c_check_passable(body, parameter->type, parameter->name, parameter->token->at);
    CArgument *argument =
        c_new_argument(is_checked ? C_PASS_POINTER : C_PASS_VALUE, NULL, parameter->type);
    argument->text = parameter->name;
    IrVariable *variable = c_new_input(body, argument, parameter->name, parameter->token->at);
    if (c_find_change(parameter, body->symbol->definition->span))
        variable = own_copy(body, variable);
    c_bind_extents(body, parameter->type);
    if (is_checked && variable->storage == IR_INPUT)
        c_declare_pointer_view(body, variable, parameter->type, body->out);
    g_hash_table_insert(body->variables, (void *)parameter, variable);
}

// The host measures each length, since the variables that gave it may have changed since.
void c_capture_extents(CBody *body, const CSymbol *symbol)
{
    const char *object =
        symbol->kind == C_SYMBOL_TYPEDEF ? text_format("(*(%s *)0)", symbol->name) : symbol->name;
    for (const CType *type = symbol->type;
         type->kind == C_TYPE_ARRAY || type->kind == C_TYPE_POINTER; type = type->target) {
        if (type->length && !g_hash_table_contains(body->extents, type->length)) {
            CArgument *argument = c_new_argument(C_PASS_EXTENT, NULL, c_basic(C_LONG));
            argument->text = object;
            c_new_input(body, argument, text_format("%s_length", symbol->name), symbol->token->at);
            g_hash_table_insert(body->extents, type->length, argument->value);
        }
        object = text_format("%s[0]", object);
    }
}

static void add_checked_pointer(CLaunch *launch, const char *text, const CType *type)
{
    VEC_EACH (known, launch->arguments)
        if ((*known)->passing == C_PASS_POINTER && text_equal((*known)->text, text))
            return;
    CArgument *argument = c_new_argument(C_PASS_POINTER, NULL, type);
    argument->text = text;
    VEC_PUSH(launch->arguments, argument);
}

static void check_within(CLaunch *launch, const char *object, const CRecord *record,
                         const CField *pointer)
{
    if (!record || record->is_union)
        return;
    VEC_EACH (field, record->fields) {
        const char *member = field->name ? text_format("%s.%s", object, field->name) : object;
        if (field == pointer && !is_function_pointer(field->type))
            add_checked_pointer(launch, member, field->type);
        check_within(launch, member, field->type->record, pointer);
    }
}

void c_check_member_pointers(CLaunch *launch, const CField *pointer)
{
    for (int i = 0; i < launch->arguments.count; i++) {
        const CArgument *argument = launch->arguments.items[i];
        if (argument->value && argument->value->variable->storage == IR_INPUT)
            check_within(launch, argument->text, argument->type->record, pointer);
    }
}

CArgument *c_find_argument(CArgumentList arguments, const CExpr *path)
{
    VEC_EACH (argument, arguments)
        if ((*argument)->path && c_same_expr((*argument)->path, path))
            return *argument;
    return NULL;
}

// ---- Globals ----

const char *c_exporter_name(const CLowering *lowering, const CSymbol *global)
{
    return text_format("cufc_c_%s_data_%s", lowering->tag, global->name);
}

// Routines reach the device's copy of what a directive declares, and of any array.
static CPassing export_passing(const CLowering *lowering, const CSymbol *symbol)
{
    const CType *type = symbol->type;
    if (symbol->flags & C_SPEC_DEVICE_DATA)
        return C_PASS_DEVICE_DATA;
    if (lowering->has_constructs && type->kind == C_TYPE_ARRAY)
        return c_is_complete(type) ? C_PASS_OBJECT : C_PASS_TARGET;
    if (symbol->declared && !(symbol->declared->actions & DATA_DEVICE))
        return C_PASS_OBJECT;
    return type->kind != C_TYPE_POINTER ? C_PASS_VALUE
           : lowering->has_constructs   ? C_PASS_TARGET
                                        : C_PASS_POINTER;
}

static CArgument *new_export(CBody *body, const CExpr *name)
{
    const CSymbol *symbol = name->symbol;
    CPassing passing = export_passing(body->lowering, symbol);
    CArgument *argument = c_new_argument(passing, name, symbol->type);
    argument->exporter = c_exporter_name(body->lowering, symbol);
    VEC_EACH (use, symbol->references)
        if ((*use)->in_device_code && (passing == C_PASS_TARGET || c_modifies((*use)->access)) &&
            !(symbol->type->qualifiers & C_SPEC_CONST))
            argument->actions = DATA_OUT;
    c_new_input(body, argument, symbol->name, symbol->token->at)->may_alias =
        passing != C_PASS_VALUE;
    VEC_PUSH(body->lowering->result->exports, argument);
    g_hash_table_insert(body->lowering->exports, (void *)symbol, argument);
    return argument;
}

static IrExpr *use_global(CBody *body, const CExpr *name)
{
    const CSymbol *symbol = name->symbol;
    const CPassing passing = export_passing(body->lowering, symbol);
    const bool is_in_table = passing == C_PASS_OBJECT ||
                             (passing == C_PASS_TARGET && symbol->type->kind == C_TYPE_ARRAY);
    const bool is_on_host = passing != C_PASS_DEVICE_DATA && !is_in_table;
    Location at = name->token->at;
    if (is_on_host && symbol->type->kind == C_TYPE_ARRAY)
        c_reject(
            body->lowering, at,
            "'%s' is a host array; pass it as an argument, or make it static const or __device__",
            symbol->name);
    else if (is_on_host && c_modifies(name->access) && !(symbol->type->qualifiers & C_SPEC_CONST))
        c_reject(body->lowering, at, "device code cannot change the host variable '%s'",
                 symbol->name);
    else if ((symbol->flags & C_SPEC_CONSTANT) && c_modifies(name->access) &&
             name->access != C_ACCESS_ADDRESS)
        c_reject(body->lowering, at, "device code cannot change the constant data '%s'",
                 symbol->name);
    else if (passing == C_PASS_DEVICE_DATA && !c_is_complete(symbol->type))
        c_reject(body->lowering, at, "the size of '%s' is not known", symbol->name);
    c_check_passable(body, symbol->type, symbol->name, at);
    CArgument *argument = g_hash_table_lookup(body->lowering->exports, symbol);
    argument = argument ? argument : new_export(body, name);
    if (!c_find_argument(body->exports, name))
        VEC_PUSH(body->exports, argument);
    body->uses_cuda |= passing == C_PASS_DEVICE_DATA && !(symbol->flags & C_SPEC_MANAGED);
    return argument->value;
}

// ---- A loop's variables ----

static CSpan iteration_span(const CRegion *region)
{
    return (c_is_construct(region) ? region->statement : region->levels.items[0].loop)->body->span;
}

static const CItem *find_item(const CRegion *region, const CExpr *path)
{
    VEC_EACH (item, region->statement->pragma->items)
        if (c_same_expr(item->object, path))
            return item;
    return NULL;
}

// The clause that names a member of `path`, or of what it points to.
static const CItem *find_inner_item(const CRegion *region, const CExpr *path)
{
    VEC_EACH (item, region->statement->pragma->items)
        for (const CExpr *part = item->object; part->operands.count > 0;)
            if (c_same_expr(part = c_operand(part, 0), path))
                return item;
    return NULL;
}

CUsage c_usage_of(const CRegion *region, const CExpr *path)
{
    CUsage usage = {0};
    CExprList names = c_references_in(c_root_name(path)->symbol, iteration_span(region));
    VEC_EACH (name, names) {
        const CExpr *use = *name;
        while (use && !c_same_expr(use, path))
            use = use->parent;
        if (!use || !c_modifies(use->access) || (path->type->qualifiers & C_SPEC_CONST))
            continue;
        bool is_atomic = use->access == C_ACCESS_ATOMIC || (path->type->qualifiers & C_SPEC_ATOMIC);
        const CExpr **sort = is_atomic                         ? &usage.atomic
                             : use->access == C_ACCESS_ADDRESS ? &usage.escape
                                                               : &usage.change;
        *sort = *sort ? *sort : use;
    }
    return usage;
}

static bool passes_through_pointer(const CExpr *path)
{
    path = c_ungrouped(path);
    return path->kind == C_EXPR_DEREFERENCE ||
           (path->kind == C_EXPR_MEMBER && passes_through_pointer(c_operand(path, 0)));
}

void c_tie_to_host(CLowering *lowering, IrVariable *input, const CExpr *path)
{
    const CSymbol *root = c_root_name(path)->symbol;
    input->host = passes_through_pointer(path) ? NULL : c_host_variable(lowering, root);
    input->is_whole = path->kind == C_EXPR_NAME;
    input->is_visible = root->at_file_scope;
}

const char *c_variable_name(const CExpr *path)
{
    const char *root = c_root_name(path)->token->text;
    return path->field ? text_format("%s%s%s", root, passes_through_pointer(path) ? "->" : ".",
                                     path->token->text)
                       : root;
}

static bool is_copied_out(const CRegion *region, const CExpr *path)
{
    VEC_EACH (item, region->statement->pragma->items)
        if (item->clause->actions & DATA_OUT && c_same_expr(item->object, path))
            return true;
    return false;
}

static void check_copied(const CBody *body, const CItem *item, CUsage usage)
{
    const CExpr *path = item->object;
    const char *name = c_span_text(path->span);
    bool is_pointer = path->type->kind == C_TYPE_POINTER;
    const CExpr *change = usage.change ? usage.change : usage.escape;
    bool is_written = is_pointer ? c_is_stored_through(path, iteration_span(body->region))
                                 : usage.change || usage.atomic;
    if (is_pointer && change)
        c_reject(body->lowering, change->token->at,
                 "the loop changes the pointer '%s', which a copy clause names", name);
    else if (is_written && !is_copied_out(body->region, path))
        warning_at(path->span.first->at,
                   "the loop writes to '%s', but copyin does not copy it back", name);
}

static CPassing passing_of(const CExpr *path, const CItem *item, CUsage usage)
{
    bool is_changed = usage.change || usage.escape || usage.atomic;
    if (item && item->clause->kind == CLAUSE_DATA)
        return C_PASS_COPY;
    if (path->type->kind == C_TYPE_POINTER && !is_changed)
        return C_PASS_POINTER;
    return c_size_of(path->type) > LARGEST_VALUE_BYTES && !is_changed ? C_PASS_SNAPSHOT
                                                                      : C_PASS_VALUE;
}

static IrExpr *capture_array(CBody *body, const CExpr *path, const CItem *item)
{
    CSymbol *own = NEW(CSymbol);
    *own = (CSymbol){C_SYMBOL_VARIABLE, c_variable_name(path), path->token, .type = path->type};
    if (!item)
        c_reject(body->lowering, path->token->at,
                 "'%s' is a host array; name it in a copyin, copyout, copy or private clause",
                 c_span_text(path->span));
    IrVariable *array = c_new_variable(body, path->symbol ? path->symbol : own, IR_LOCAL);
    array->at = item ? item->object->token->at : array->at;
    array->is_private = true;
    ir_append_declare(&body->hoisted, array);
    return ir_use(array);
}

static IrExpr *capture(CBody *body, const CExpr *path)
{
    CArgument *argument = c_find_argument(body->launch->arguments, path);
    if (argument)
        return argument->value;
    const CItem *item = find_item(body->region, path);
    const CItem *inner = find_inner_item(body->region, path);
    CUsage usage = c_usage_of(body->region, path);
    argument = c_new_argument(passing_of(path, item, usage), path, path->type);
    if (path->type->kind == C_TYPE_ARRAY && argument->passing != C_PASS_COPY)
        return capture_array(body, path, item);
    if (inner)
        c_reject(body->lowering, path->token->at,
                 "the loop uses '%s' as a whole, but a clause names only '%s'", argument->text,
                 c_span_text(inner->object->span));
    c_check_passable(body, path->type, argument->text, path->token->at);
    IrVariable *input = c_new_input(body, argument, c_variable_name(path), path->token->at);
    if (argument->passing == C_PASS_COPY)
        check_copied(body, item, usage);
    if (argument->passing == C_PASS_POINTER)
        c_declare_pointer_view(body, input, path->type, &body->function->body);
    if (argument->passing != C_PASS_VALUE)
        return argument->value;
    c_tie_to_host(body->lowering, input, path);
    if (item && item->clause->operation)
        VEC_PUSH(body->function->region->reductions,
                 (IrReductionUse){input, item->clause->operation});
    if (item && item->clause->kind == CLAUSE_PRIVATE) {
        argument->value = ir_use(own_copy(body, input));
        argument->value->variable->is_private = true;
    }
    return argument->value;
}

IrExpr *c_capture_name(CBody *body, const CExpr *name)
{
    bool is_global = !body->region || (name->symbol->flags & C_SPEC_DEVICE_DATA);
    return is_global                      ? use_global(body, name)
           : c_is_construct(body->region) ? c_capture_for_construct(body, name)
                                          : capture(body, name);
}

static bool is_separate_scalar(const CExpr *member)
{
    return c_is_scalar(member->type) && !member->field->is_bit_field && member->field->name;
}

// Whether the loop reaches the struct only through scalar members and members that clauses name.
static bool is_used_by_members(const CRegion *region, const CSymbol *object)
{
    CExprList names = c_references_in(object, iteration_span(region));
    VEC_EACH (name, names) {
        const CExpr *use = *name;
        if (use->access == C_ACCESS_NONE)
            continue;
        while (use->parent && use->type->record && !use->type->record->is_union)
            use = use->parent;
        if (!use->field || !(find_item(region, use) || is_separate_scalar(use)))
            return false;
    }
    return true;
}

// Whether the host, rather than the device, takes the member out of `object`. A clause such as
// copyin(p->a[0:n]) shows that `p` points to host memory.
static bool is_opened_on_host(const CBody *body, const CExpr *object)
{
    object = c_ungrouped(object);
    if (find_item(body->region, object))
        return false;
    if (object->kind == C_EXPR_DEREFERENCE)
        return find_inner_item(body->region, object);
    if (object->kind == C_EXPR_MEMBER)
        return is_opened_on_host(body, c_operand(object, 0));
    const CSymbol *symbol = object->kind == C_EXPR_NAME ? object->symbol : NULL;
    return symbol && symbol->kind == C_SYMBOL_VARIABLE && !symbol->is_device_local &&
           !c_is_constant_data(symbol) && !(symbol->flags & (C_SPEC_DEVICE_DATA | C_SPEC_SHARED)) &&
           is_used_by_members(body->region, symbol);
}

IrExpr *c_capture_member(CBody *body, const CExpr *member)
{
    if (c_is_construct(body->region))
        return c_is_passed_apart(body, member) ? c_capture_for_construct(body, member) : NULL;
    bool is_passed =
        body->region &&
        (find_item(body->region, member) ||
         (is_separate_scalar(member) && is_opened_on_host(body, c_operand(member, 0))));
    return is_passed && member->field->name ? capture(body, member) : NULL;
}

// ---- Reductions through pointers ----

// The name of the pointer, array or struct from which `lvalue` lies a constant `offset` of bytes,
// or NULL.
static const CExpr *constant_base(const CExpr *lvalue, int64_t *offset)
{
    lvalue = c_ungrouped(lvalue);
    if (lvalue->kind == C_EXPR_NAME)
        return lvalue->type->record ? lvalue : NULL;
    if (lvalue->kind == C_EXPR_MEMBER && !lvalue->field->is_bit_field) {
        *offset += lvalue->field->bit_offset / 8;
        return constant_base(c_operand(lvalue, 0), offset);
    }
    if (lvalue->kind == C_EXPR_INDEX && c_operand(lvalue, 1)->is_constant &&
        !c_has_variable_size(lvalue->type))
        *offset += c_operand(lvalue, 1)->integer * c_size_of(lvalue->type);
    else if (lvalue->kind != C_EXPR_DEREFERENCE || c_has_variable_size(lvalue->type))
        return NULL;
    const CExpr *base = c_bare(c_operand(lvalue, 0));
    if (base->kind == C_EXPR_NAME)
        return base;
    return base->type->kind == C_TYPE_ARRAY ? constant_base(base, offset) : NULL;
}

// The smallest object at a constant offset that this mention of a base leads to, or NULL.
static const CExpr *reached_object(const CRegion *region, const CExpr *name, int64_t *offset)
{
    for (int i = region->objects.count - 1; i >= 0; i--) {
        *offset = 0;
        if (constant_base(region->objects.items[i], offset) == name)
            return region->objects.items[i];
    }
    return NULL;
}

// Whether the loop assigns the place, and cannot reach it through the base in any other way.
static bool is_assigned_alone(const CRegion *region, const CSymbol *base, const CType *type,
                              int64_t start)
{
    bool is_assigned = false;
    CExprList names = c_references_in(base, iteration_span(region));
    VEC_EACH (name, names) {
        if ((*name)->access == C_ACCESS_NONE || (*name)->is_only_tested)
            continue;
        int64_t offset = 0;
        const CExpr *object = reached_object(region, *name, &offset);
        if (!object || object->access >= C_ACCESS_ADDRESS || !c_is_complete(object->type))
            return false;
        bool overlaps = offset < start + type->bytes && start < offset + c_size_of(object->type);
        if (overlaps && (offset != start || !c_compatible(object->type, type)))
            return false;
        is_assigned |= overlaps && c_modifies(object->access);
    }
    return is_assigned;
}

static bool is_fixed_base(const CBody *body, const CExpr *name)
{
    const CSymbol *symbol = name->symbol;
    const CItem *item = find_item(body->region, name);
    if (symbol->is_device_local || g_hash_table_contains(body->variables, symbol) ||
        (symbol->flags & C_SPEC_DEVICE_DATA) || find_inner_item(body->region, name))
        return false;
    if (item)
        return item->clause->kind == CLAUSE_DATA;
    return symbol->type->kind == C_TYPE_POINTER &&
           !c_find_change(symbol, iteration_span(body->region));
}

// The passes find reductions among the inputs, so the place becomes an input of its own.
IrExpr *c_capture_place(CBody *body, const CExpr *lvalue)
{
    int64_t offset = 0;
    const CExpr *name =
        body->region && !c_is_construct(body->region) ? constant_base(lvalue, &offset) : NULL;
    if (!name || !c_is_arithmetic(lvalue->type) || lvalue->type->qualifiers ||
        !is_fixed_base(body, name) ||
        !is_assigned_alone(body->region, name->symbol, lvalue->type, offset))
        return NULL;
    IrVariable *base = capture(body, name)->variable;
    if (base->storage != IR_INPUT || base->source.part != IR_PART_ADDRESS)
        return NULL;
    VEC_EACH (known, body->launch->arguments)
        if ((*known)->passing == C_PASS_PLACE && (*known)->base == base->source.argument &&
            (*known)->offset == offset)
            return (*known)->value;
    CArgument *argument = c_new_argument(C_PASS_PLACE, lvalue, lvalue->type);
    argument->base = base->source.argument;
    argument->offset = offset;
    c_new_input(body, argument, name->symbol->name, name->token->at);
    base->may_alias = true;
    return argument->value;
}
