// Decides how each host variable reaches device code. A loop's variables are arguments of its
// launcher; the globals that a kernel or device function reads come through exporters.
#include "base/arena.h"
#include "base/text.h"
#include "ir/region.h"
#include "lower/c/lowering.h"

enum { LARGEST_VALUE_BYTES = 2048 };

// The first mention of each sort, in the loop.
typedef struct {
    const CExpr *change, *escape, *atomic;
} Usage;

// ---- Arguments ----

static CArgument *new_argument(CPassing passing, const CExpr *path, const CType *type)
{
    CArgument *argument = NEW(CArgument);
    *argument = (CArgument){passing, path ? c_span_text(path->span) : NULL, type, .path = path};
    return argument;
}

static IrVariable *new_input(CBody *body, CArgument *argument, const char *name, Location at)
{
    const CType *type = argument->type;
    bool is_array = type->kind == C_TYPE_ARRAY;
    bool is_value = argument->passing == C_PASS_VALUE || argument->passing == C_PASS_EXTENT;
    bool is_pointer = is_array || argument->passing == C_PASS_POINTER ||
                      (argument->passing == C_PASS_COPY && type->kind == C_TYPE_POINTER);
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

static void check_passable(const CBody *body, const CType *type, const char *name, Location at)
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
    check_passable(body, parameter->type, parameter->name, parameter->token->at);
    CArgument *argument =
        new_argument(is_checked ? C_PASS_POINTER : C_PASS_VALUE, NULL, parameter->type);
    argument->text = parameter->name;
    IrVariable *variable = new_input(body, argument, parameter->name, parameter->token->at);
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
            CArgument *argument = new_argument(C_PASS_EXTENT, NULL, c_basic(C_LONG));
            argument->text = object;
            new_input(body, argument, text_format("%s_length", symbol->name), symbol->token->at);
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
    CArgument *argument = new_argument(C_PASS_POINTER, NULL, type);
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

static CArgument *find_argument(CArgumentList arguments, const CExpr *path)
{
    VEC_EACH (argument, arguments)
        if ((*argument)->path && c_same_expr((*argument)->path, path))
            return *argument;
    return NULL;
}

// ---- Globals ----

static CArgument *new_export(CBody *body, const CExpr *name)
{
    const CSymbol *symbol = name->symbol;
    CPassing passing = symbol->flags & C_SPEC_DEVICE_DATA     ? C_PASS_DEVICE_DATA
                       : symbol->type->kind == C_TYPE_POINTER ? C_PASS_POINTER
                                                              : C_PASS_VALUE;
    CArgument *argument = new_argument(passing, name, symbol->type);
    argument->exporter = text_format("cufc_c_%s_data_%s", body->lowering->tag, symbol->name);
    new_input(body, argument, symbol->name, symbol->token->at)->may_alias = passing != C_PASS_VALUE;
    VEC_PUSH(body->lowering->result->exports, argument);
    g_hash_table_insert(body->lowering->exports, (void *)symbol, argument);
    return argument;
}

static IrExpr *use_global(CBody *body, const CExpr *name)
{
    const CSymbol *symbol = name->symbol;
    bool is_on_host = !(symbol->flags & C_SPEC_DEVICE_DATA);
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
    else if (!is_on_host && !c_is_complete(symbol->type))
        c_reject(body->lowering, at, "the size of '%s' is not known", symbol->name);
    check_passable(body, symbol->type, symbol->name, at);
    CArgument *argument = g_hash_table_lookup(body->lowering->exports, symbol);
    argument = argument ? argument : new_export(body, name);
    if (!find_argument(body->exports, name))
        VEC_PUSH(body->exports, argument);
    body->uses_cuda |= !is_on_host && !(symbol->flags & C_SPEC_MANAGED);
    return argument->value;
}

// ---- A loop's variables ----

static CSpan iteration_span(const CRegion *region)
{
    return region->levels.items[0].loop->body->span;
}

static const CClause *find_clause(const CRegion *region, const CExpr *path)
{
    VEC_EACH (clause, region->statement->pragma->clauses)
        if (c_same_expr(clause->object, path))
            return clause;
    return NULL;
}

// The clause that names a member of `path`, or of what it points to.
static const CClause *find_inner_clause(const CRegion *region, const CExpr *path)
{
    VEC_EACH (clause, region->statement->pragma->clauses)
        for (const CExpr *part = clause->object; part->operands.count > 0;)
            if (c_same_expr(part = c_operand(part, 0), path))
                return clause;
    return NULL;
}

static Usage usage_of(const CRegion *region, const CExpr *path)
{
    Usage usage = {0};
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

static const char *variable_name(const CExpr *path)
{
    const char *root = c_root_name(path)->token->text;
    return path->field ? text_format("%s_%s", root, path->token->text) : root;
}

static bool is_copied_out(const CRegion *region, const CExpr *path)
{
    VEC_EACH (clause, region->statement->pragma->clauses)
        if (clause->kind >= C_CLAUSE_COPY_OUT && c_same_expr(clause->object, path))
            return true;
    return false;
}

static void check_copied(const CBody *body, const CClause *clause, Usage usage)
{
    const CExpr *path = clause->object;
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

static CPassing passing_of(const CExpr *path, const CClause *clause, Usage usage)
{
    bool is_changed = usage.change || usage.escape || usage.atomic;
    if (clause && clause->kind >= C_CLAUSE_COPY_IN)
        return C_PASS_COPY;
    if (path->type->kind == C_TYPE_POINTER && !is_changed)
        return C_PASS_POINTER;
    return c_size_of(path->type) > LARGEST_VALUE_BYTES && !is_changed ? C_PASS_SNAPSHOT
                                                                      : C_PASS_VALUE;
}

static IrExpr *capture_array(CBody *body, const CExpr *path, const CClause *clause)
{
    CSymbol *own = NEW(CSymbol);
    *own = (CSymbol){C_SYMBOL_VARIABLE, variable_name(path), path->token, .type = path->type};
    if (!clause)
        c_reject(body->lowering, path->token->at,
                 "'%s' is a host array; name it in a copyin, copyout, copy or private clause",
                 c_span_text(path->span));
    IrVariable *array = c_new_variable(body, path->symbol ? path->symbol : own, IR_LOCAL);
    array->at = clause ? clause->object->token->at : array->at;
    array->is_private = true;
    ir_append_declare(&body->hoisted, array);
    return ir_use(array);
}

static IrExpr *capture(CBody *body, const CExpr *path)
{
    CArgument *argument = find_argument(body->launch->arguments, path);
    if (argument)
        return argument->value;
    const CClause *clause = find_clause(body->region, path);
    const CClause *inner = find_inner_clause(body->region, path);
    Usage usage = usage_of(body->region, path);
    argument = new_argument(passing_of(path, clause, usage), path, path->type);
    if (path->type->kind == C_TYPE_ARRAY && argument->passing != C_PASS_COPY)
        return capture_array(body, path, clause);
    if (inner)
        c_reject(body->lowering, path->token->at,
                 "the loop uses '%s' as a whole, but a clause names only '%s'", argument->text,
                 c_span_text(inner->object->span));
    check_passable(body, path->type, argument->text, path->token->at);
    IrVariable *input = new_input(body, argument, variable_name(path), path->token->at);
    if (argument->passing == C_PASS_COPY)
        check_copied(body, clause, usage);
    if (argument->passing == C_PASS_POINTER)
        c_declare_pointer_view(body, input, path->type, &body->function->body);
    if (argument->passing != C_PASS_VALUE)
        return argument->value;
    const CSymbol *root = c_root_name(path)->symbol;
    input->host = passes_through_pointer(path) ? NULL : c_host_variable(body->lowering, root);
    input->is_whole = path->kind == C_EXPR_NAME;
    input->is_visible = root->at_file_scope;
    if (clause && clause->reduction)
        VEC_PUSH(body->function->region->reductions, (IrReductionUse){input, clause->reduction});
    if (clause && clause->kind == C_CLAUSE_PRIVATE) {
        argument->value = ir_use(own_copy(body, input));
        argument->value->variable->is_private = true;
    }
    return argument->value;
}

IrExpr *c_capture_name(CBody *body, const CExpr *name)
{
    bool is_global = !body->region || (name->symbol->flags & C_SPEC_DEVICE_DATA);
    return is_global ? use_global(body, name) : capture(body, name);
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
        if (!use->field || !(find_clause(region, use) || is_separate_scalar(use)))
            return false;
    }
    return true;
}

// Whether the host, rather than the device, takes the member out of `object`. A clause such as
// copyin(p->a[0:n]) shows that `p` points to host memory.
static bool is_opened_on_host(const CBody *body, const CExpr *object)
{
    object = c_ungrouped(object);
    if (find_clause(body->region, object))
        return false;
    if (object->kind == C_EXPR_DEREFERENCE)
        return find_inner_clause(body->region, object);
    if (object->kind == C_EXPR_MEMBER)
        return is_opened_on_host(body, c_operand(object, 0));
    const CSymbol *symbol = object->kind == C_EXPR_NAME ? object->symbol : NULL;
    return symbol && symbol->kind == C_SYMBOL_VARIABLE && !symbol->is_device_local &&
           !c_is_constant_data(symbol) && !(symbol->flags & (C_SPEC_DEVICE_DATA | C_SPEC_SHARED)) &&
           is_used_by_members(body->region, symbol);
}

IrExpr *c_capture_member(CBody *body, const CExpr *member)
{
    bool is_passed =
        body->region &&
        (find_clause(body->region, member) ||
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
    const CClause *clause = find_clause(body->region, name);
    if (symbol->is_device_local || g_hash_table_contains(body->variables, symbol) ||
        (symbol->flags & C_SPEC_DEVICE_DATA) || find_inner_clause(body->region, name))
        return false;
    if (clause)
        return clause->kind >= C_CLAUSE_COPY_IN;
    return symbol->type->kind == C_TYPE_POINTER &&
           !c_find_change(symbol, iteration_span(body->region));
}

// The passes find reductions among the inputs, so the place becomes an input of its own.
IrExpr *c_capture_place(CBody *body, const CExpr *lvalue)
{
    int64_t offset = 0;
    const CExpr *name = body->region ? constant_base(lvalue, &offset) : NULL;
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
    CArgument *argument = new_argument(C_PASS_PLACE, lvalue, lvalue->type);
    argument->base = base->source.argument;
    argument->offset = offset;
    new_input(body, argument, name->symbol->name, name->token->at);
    base->may_alias = true;
    return argument->value;
}
