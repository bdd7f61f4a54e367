// Resolves the names in an expression and gives each node its type.
#include "base/arena.h"
#include "base/text.h"
#include "sema/c/sema.h"

#include <string.h>

enum { WARP_SIZE = 32 };

static const char *const AXES_NAMES[] = {[C_THREAD_INDEX] = "threadIdx",
                                         [C_BLOCK_INDEX] = "blockIdx",
                                         [C_BLOCK_SIZE] = "blockDim",
                                         [C_GRID_SIZE] = "gridDim"};

static const char *const FUNCTION_NAMES[] = {"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__",
                                             NULL};

CExpr *c_make_constant(CExpr *expr, const CType *type, int64_t value)
{
    *expr = (CExpr){C_EXPR_CONSTANT,
                    .span = expr->span,
                    .token = expr->token,
                    .type = type,
                    .is_constant = c_is_scalar(type),
                    .integer = c_wrap(type, value)};
    return expr;
}

// ---- Names ----

// CUDA's own type, where its header has been included.
static const CType *axes_type(const CSema *sema, CAxes axes)
{
    const CSymbol *declared = c_look_up(sema, intern(axes >= C_BLOCK_SIZE ? "dim3" : "uint3"));
    if (declared && declared->token->is_system && declared->type->record)
        return c_qualified(declared->type, C_SPEC_CONST);
    CRecord *record = NEW(CRecord);
    record->name = "uint3";
    for (const char *axis = "xyz"; *axis; axis++)
        VEC_PUSH(record->fields, (CField){intern_span(axis, 1), .type = c_basic(C_UNSIGNED)});
    c_lay_out(record);
    return c_copy_type(&(CType){C_TYPE_RECORD, .qualifiers = C_SPEC_CONST, .record = record});
}

static CSymbol *predefined_symbol(const CSema *sema, const CToken *name)
{
    CSymbol *symbol = NULL;
    if (c_token_is(name, "warpSize")) {
        symbol = c_new_symbol(C_SYMBOL_ENUMERATOR, name, c_basic(C_INT));
        symbol->value = WARP_SIZE;
    }
    for (CAxes axes = C_THREAD_INDEX; axes <= C_GRID_SIZE; axes++) {
        if (c_token_is(name, AXES_NAMES[axes])) {
            symbol = c_new_symbol(C_SYMBOL_AXES, name, axes_type(sema, axes));
            symbol->value = axes;
        }
    }
    if (symbol)
        symbol->flags = C_SPEC_DEVICE;
    return symbol;
}

void c_note_mention(const CSema *sema, CSymbol *symbol)
{
    if (!sema->region || symbol->is_device_local || symbol->at_file_scope ||
        (symbol->kind != C_SYMBOL_VARIABLE && symbol->kind != C_SYMBOL_TYPEDEF))
        return;
    VEC_EACH (known, sema->region->outer_names)
        if (*known == symbol)
            return;
    VEC_PUSH(sema->region->outer_names, symbol);
}

static void note_reference(CSema *sema, CExpr *name)
{
    CSymbol *symbol = name->symbol;
    c_note_mention(sema, symbol);
    name->access = sema->is_unevaluated ? C_ACCESS_NONE : C_ACCESS_READ;
    name->in_device_code = sema->in_device_code;
    if (!symbol->references.count)
        VEC_PUSH(sema->mentioned, symbol);
    // Analysis follows the text, except within the odd statement.
    VEC_PUSH(symbol->references, name);
    CExpr **slot = &VEC_LAST(symbol->references);
    for (; slot > symbol->references.items && slot[-1]->token > name->token; slot--)
        *slot = slot[-1];
    *slot = name;
    bool is_device_entity = symbol->flags & (C_SPEC_DEVICE_DATA | C_SPEC_SHARED);
    if (is_device_entity && !sema->in_device_code && !sema->is_unevaluated)
        VEC_PUSH(sema->program->host_uses, name);
    if (sema->in_device_code && symbol->type->kind == C_TYPE_INVALID && !symbol->is_device_local)
        error_at(name->token->at, "the declaration of '%s' is not supported in device code",
                 symbol->name);
}

static const CType *name_type(CSema *sema, CExpr *expr)
{
    CSymbol *symbol = c_look_up(sema, expr->token->text);
    if (!symbol && sema->function && g_strv_contains(FUNCTION_NAMES, expr->token->text)) {
        expr->kind = C_EXPR_STRING;
        c_own_details(expr)->bytes = sema->function->symbol->name;
        expr->is_lvalue = true;
        return c_array_of(sema->char_type, (int64_t)strlen(c_details(expr)->bytes) + 1);
    }
    // CUDA's device_launch_parameters.h declares the predefined names as variables.
    bool may_be_predefined = sema->in_device_code && (!symbol || symbol->token->is_system);
    CSymbol *predefined = may_be_predefined ? predefined_symbol(sema, expr->token) : NULL;
    symbol = predefined ? predefined : symbol;
    if (!symbol)
        return c_refuse(sema, expr->token, "'%s' is not declared", expr->token->text);
    expr->symbol = symbol;
    note_reference(sema, expr);
    expr->is_lvalue = symbol->kind == C_SYMBOL_VARIABLE;
    expr->is_constant = symbol->kind == C_SYMBOL_ENUMERATOR && c_is_integer(symbol->type);
    expr->integer = symbol->value;
    return symbol->type;
}

// ---- Objects ----

static CExpr *member_of(CExpr *model, CExpr *object, const CField *field)
{
    model->operands = (CExprList){0};
    VEC_PUSH(model->operands, object);
    model->field = field;
    model->is_lvalue = object->is_lvalue;
    model->type = c_qualified(field->type, object->type->qualifiers);
    object->parent = model;
    return model;
}

// Each anonymous struct or union on the way becomes a member access of its own.
static const CType *member_type(const CSema *sema, CExpr *expr)
{
    CExpr *object = c_operand(expr, 0);
    const char *name = expr->token->text;
    const CField *field = object->type->record ? c_find_field(object->type->record, name) : NULL;
    if (!field)
        return c_refuse(sema, expr->token, "'%s' has no member '%s'", c_type_text(object->type),
                        name);
    while (!field->name) {
        CExpr *anonymous = NEW(CExpr);
        *anonymous = *expr;
        object = member_of(anonymous, object, field);
        field = c_find_field(field->type->record, name);
    }
    return member_of(expr, object, field)->type;
}

static const CType *index_type(const CSema *sema, CExpr *expr)
{
    bool is_swapped = c_is_integer(c_operand(expr, 0)->type);
    CExpr *base = c_operand(expr, is_swapped), *index = c_operand(expr, !is_swapped);
    if (base->type->kind != C_TYPE_POINTER)
        return c_refuse(sema, expr->token, "only an array or a pointer can have a subscript");
    if (!c_is_integer(index->type))
        return c_refuse(sema, index->span.first, "a subscript must be an integer");
    if (!c_is_complete(base->type->target) &&
        c_leaf_type(base->type->target)->kind != C_TYPE_OPAQUE)
        return c_refuse(sema, expr->token, "the size of '%s' is not known",
                        c_type_text(base->type->target));
    expr->operands.items[0] = base;
    expr->operands.items[1] = index;
    expr->is_lvalue = true;
    c_note_target_access(base, C_ACCESS_READ);
    return base->type->target;
}

// `*(p + i)` becomes `p[i]`.
static const CType *dereference_type(const CSema *sema, CExpr *expr)
{
    CExpr *pointer = c_operand(expr, 0), *sum = c_ungrouped(pointer);
    if (pointer->type->kind != C_TYPE_POINTER)
        return c_refuse(sema, pointer->span.first, "'%s' has type '%s', and is not a pointer",
                        c_span_text(pointer->span), c_type_text(pointer->type));
    if (sum->kind == C_EXPR_BINARY && sum->op == C_OP_ADD && c_is_complete(sum->type->target)) {
        expr->kind = C_EXPR_INDEX;
        expr->operands = sum->operands;
        return index_type(sema, expr);
    }
    pointer->parent = expr;
    expr->is_lvalue = pointer->type->target->kind != C_TYPE_FUNCTION;
    c_note_target_access(pointer, C_ACCESS_READ);
    return pointer->type->target;
}

static const CType *address_type(const CSema *sema, const CExpr *expr)
{
    CExpr *object = c_operand(expr, 0);
    const CField *field = c_ungrouped(object)->field;
    if ((!object->is_lvalue && object->type->kind != C_TYPE_FUNCTION) ||
        (field && field->is_bit_field))
        return c_refuse(sema, expr->token, "'%s' has no address", c_span_text(object->span));
    c_note_access(object, C_ACCESS_ADDRESS);
    return c_pointer_to(object->type);
}

static const CType *compound_literal_type(CSema *sema, CExpr *expr)
{
    const CType *type = c_named_type(sema, c_details(expr)->type_name);
    if (c_has_variable_size(type))
        return c_refuse(sema, expr->token, "a compound literal cannot have a variable length");
    CInitial *initial = c_analyse_initializer(sema, type, c_details(expr)->initializer);
    expr->symbol = c_new_symbol(C_SYMBOL_VARIABLE, expr->token, initial->type);
    expr->symbol->name = intern("literal");
    expr->symbol->initial = initial;
    expr->symbol->at_file_scope = !sema->function;
    expr->is_lvalue = true;
    return initial->type;
}

// ---- Types as operands ----

static const CType *cast_type(CSema *sema, const CExpr *expr)
{
    const CType *type = c_unqualified(c_named_type(sema, c_details(expr)->type_name));
    const CType *from = c_operand(expr, 0)->type;
    bool mixes_pointer_and_real = (type->kind == C_TYPE_POINTER && c_is_floating(from)) ||
                                  (from->kind == C_TYPE_POINTER && c_is_floating(type));
    if (type->kind == C_TYPE_POINTER && (type->target->qualifiers & C_SPEC_CONST))
        c_note_target_access(c_operand(expr, 0), C_ACCESS_CONST_ADDRESS);
    if (type->kind == C_TYPE_VOID || type->kind == C_TYPE_INVALID || from->kind == C_TYPE_INVALID ||
        (type->record && type->record == from->record) ||
        (c_is_scalar(type) && c_is_scalar(from) && !mixes_pointer_and_real))
        return type;
    return c_refuse(sema, expr->token, "'%s' cannot be converted to '%s'", c_type_text(from),
                    c_type_text(type));
}

static const CType *measure_type(CSema *sema, CExpr *expr)
{
    const CExpr *operand =
        c_details(expr)->type_name ? NULL : c_analyse_unevaluated(sema, c_operand(expr, 0));
    const CType *type = operand ? operand->type : c_named_type(sema, c_details(expr)->type_name);
    if (type->kind == C_TYPE_INVALID)
        return type;
    if (!c_is_complete(type) && type->kind != C_TYPE_VOID && type->kind != C_TYPE_FUNCTION)
        return c_refuse(sema, expr->token, "the size of '%s' is not known", c_type_text(type));
    const CSymbol *symbol = operand ? c_named_symbol(operand) : NULL;
    expr->operand_type = type;
    expr->is_constant = expr->kind == C_EXPR_ALIGNOF || !c_has_variable_size(type);
    expr->integer = expr->kind == C_EXPR_SIZEOF
                        ? c_size_of(type)
                        : MAX(c_align_of(type), symbol ? symbol->alignment : 0);
    if (expr->is_constant)
        expr->operands.count = 0;
    return c_basic(C_UNSIGNED_LONG);
}

static CExpr *generic_selection(CSema *sema, CExpr *expr)
{
    const CType *type = c_analyse_unevaluated(sema, c_operand(expr, 0))->type;
    type = c_unqualified(c_parameter_type(type));
    CExpr *chosen = NULL;
    for (int i = 0; i < c_details(expr)->type_names.count; i++) {
        const CDeclaration *name = c_details(expr)->type_names.items[i];
        if (name ? c_compatible(c_named_type(sema, name), type) : !chosen)
            chosen = c_operand(expr, i + 1);
    }
    if (type->kind != C_TYPE_INVALID && !chosen)
        c_refuse(sema, expr->token, "_Generic has no case for '%s'", c_type_text(type));
    if (type->kind == C_TYPE_INVALID || !chosen)
        return c_make_constant(expr, c_basic(C_INVALID), 0);
    *expr = (CExpr){C_EXPR_GROUP, .span = expr->span, .token = expr->token};
    VEC_PUSH(expr->operands, chosen);
    return c_analyse_expr(sema, expr);
}

static const CType *statements_type(CSema *sema, CStmt *block)
{
    if (!sema->function)
        return c_basic(C_INVALID);
    c_analyse_statement(sema, block);
    const CStmt *last = block->items.count > 0 ? VEC_LAST(block->items) : NULL;
    bool has_value = last && last->kind == C_STMT_EXPRESSION && last->value;
    return has_value ? c_unqualified(last->value->type) : c_basic(C_VOID);
}

// ---- Dispatch ----

static const CType *operation_type(CSema *sema, CExpr *expr)
{
    bool assigns = expr->kind == C_EXPR_ASSIGN || expr->kind == C_EXPR_POST_ASSIGN;
    bool takes_object = assigns || expr->kind == C_EXPR_GROUP || expr->kind == C_EXPR_MEMBER ||
                        expr->kind == C_EXPR_ADDRESS || expr->kind == C_EXPR_OFFSETOF;
    bool are_valid = true;
    VEC_EACH (operand, expr->operands) {
        bool stays_object = takes_object && operand == expr->operands.items;
        *operand = stays_object ? c_analyse_expr(sema, *operand) : c_analyse_value(sema, *operand);
        are_valid &= (*operand)->type->kind != C_TYPE_INVALID;
        c_bare(*operand)->is_only_tested |= expr->op == C_OP_NOT || expr->op >= C_OP_LESS;
    }
    if (assigns)
        c_note_access(c_operand(expr, 0), expr->op ? C_ACCESS_UPDATE : C_ACCESS_WRITE);
    if (!are_valid && expr->kind != C_EXPR_CAST)
        return c_basic(C_INVALID);
    switch (expr->kind) {
    case C_EXPR_GROUP:
        c_operand(expr, 0)->parent = expr;
        expr->is_lvalue = c_operand(expr, 0)->is_lvalue;
        return c_operand(expr, 0)->type;
    case C_EXPR_INDEX:
        return index_type(sema, expr);
    case C_EXPR_MEMBER:
        return member_type(sema, expr);
    case C_EXPR_ADDRESS:
        return address_type(sema, expr);
    case C_EXPR_DEREFERENCE:
        return dereference_type(sema, expr);
    case C_EXPR_UNARY:
        return c_unary_type(sema, expr);
    case C_EXPR_BINARY:
        return c_binary_type(sema, expr);
    case C_EXPR_ASSIGN:
    case C_EXPR_POST_ASSIGN:
        return c_assignment_type(sema, expr);
    case C_EXPR_CONDITIONAL:
        return c_conditional_type(sema, expr);
    case C_EXPR_COMMA:
        return c_unqualified(c_operand(expr, 1)->type);
    case C_EXPR_CAST:
        return cast_type(sema, expr);
    case C_EXPR_OFFSETOF:
        return c_basic(C_UNSIGNED_LONG);
    default:
        c_refuse(sema, expr->token, "'%s' is not supported in device code", expr->token->text);
        return c_details(expr)->type_name ? c_named_type(sema, c_details(expr)->type_name)
                                          : c_basic(C_INVALID);
    }
}

static const CType *expression_type(CSema *sema, CExpr *expr)
{
    switch (expr->kind) {
    case C_EXPR_CONSTANT:
        expr->is_constant = true;
        return c_basic(C_INT);
    case C_EXPR_NUMBER:
        return c_number_type(sema, expr);
    case C_EXPR_CHARACTER:
        return c_character_type(sema, expr);
    case C_EXPR_STRING:
        return c_string_type(sema, expr);
    case C_EXPR_SECTION:
        expr->operands.count = 0;
        return c_refuse(sema, expr->token, "a range cannot stand here");
    case C_EXPR_NAME:
        return name_type(sema, expr);
    case C_EXPR_SIZEOF:
    case C_EXPR_ALIGNOF:
        return measure_type(sema, expr);
    case C_EXPR_COMPOUND_LITERAL:
        return compound_literal_type(sema, expr);
    case C_EXPR_STATEMENTS:
        return statements_type(sema, c_details(expr)->body);
    default:
        return operation_type(sema, expr);
    }
}

CExpr *c_analyse_expr(CSema *sema, CExpr *expr)
{
    if (expr->type)
        return expr;
    if (expr->kind == C_EXPR_CALL || expr->kind == C_EXPR_LAUNCH)
        return c_analyse_call(sema, expr);
    if (expr->kind == C_EXPR_GENERIC)
        return generic_selection(sema, expr);
    if (expr->kind == C_EXPR_SAME_TYPES) {
        CDeclaration **names = c_details(expr)->type_names.items;
        const CType *left = c_unqualified(c_named_type(sema, names[0]));
        const CType *right = c_unqualified(c_named_type(sema, names[1]));
        return c_make_constant(expr, c_basic(C_INT), c_compatible(left, right));
    }
    expr->type = expression_type(sema, expr);
    c_fold(expr);
    if (sema->region && expr->is_lvalue && expr->kind != C_EXPR_GROUP)
        VEC_PUSH(sema->region->objects, expr);
    return expr;
}

CExpr *c_analyse_value(CSema *sema, CExpr *expr)
{
    return c_decay(c_analyse_expr(sema, expr));
}

CExpr *c_analyse_condition(CSema *sema, CExpr *expr)
{
    expr = c_analyse_value(sema, expr);
    c_bare(expr)->is_only_tested = true;
    if (!c_is_scalar(expr->type) && expr->type->kind != C_TYPE_INVALID)
        c_refuse(sema, expr->span.first, "a condition must be a number or a pointer");
    return expr;
}

CExpr *c_analyse_unevaluated(CSema *sema, CExpr *expr)
{
    bool was_unevaluated = sema->is_unevaluated;
    sema->is_unevaluated = true;
    expr = c_analyse_expr(sema, expr);
    sema->is_unevaluated = was_unevaluated;
    return expr;
}

bool c_analyse_integer(CSema *sema, CExpr *expr, const char *what, int64_t *value)
{
    expr = c_analyse_expr(sema, expr);
    if (expr->is_constant && c_is_integer(expr->type)) {
        *value = expr->integer;
        return true;
    }
    if (expr->type->kind != C_TYPE_INVALID)
        c_refuse(sema, expr->span.first, "%s must be an integer constant", what);
    return false;
}
