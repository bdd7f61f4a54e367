// Types calls and launches. A call to a library function is checked against its signature.
#include "base/arena.h"
#include "base/text.h"
#include "sema/c/library.h"
#include "sema/c/sema.h"

#include <math.h>
#include <string.h>

static const CBasicType LETTER_TYPES[128] = {
    ['v'] = C_VOID,          ['b'] = C_BOOL,      ['h'] = C_UNSIGNED_SHORT,
    ['i'] = C_INT,           ['u'] = C_UNSIGNED,  ['l'] = C_LONG,
    ['L'] = C_UNSIGNED_LONG, ['q'] = C_LONG_LONG, ['Q'] = C_UNSIGNED_LONG_LONG,
    ['f'] = C_FLOAT,         ['d'] = C_DOUBLE,
};

static int argument_count(const CExpr *call)
{
    return call->operands.count - 1;
}

// `type` describes the function; at least `fewest` of its parameters need arguments.
static const CType *convert_arguments(CSema *sema, CExpr *call, const CType *type, int fewest)
{
    int count = argument_count(call), most = type->parameters.count;
    if (type->is_prototype && (count < fewest || (count > most && !type->is_variadic)))
        return c_refuse(sema, call->token, "'%s' takes %d argument%s, not %d",
                        c_span_text(c_operand(call, 0)->span), most, most == 1 ? "" : "s", count);
    for (int i = 0; i < count; i++) {
        CExpr **argument = &call->operands.items[i + 1];
        const char *what = sema->in_device_code ? text_format("argument %d", i + 1) : "";
        bool is_float = (*argument)->type->kind == C_TYPE_REAL && (*argument)->type->bytes == 4;
        if (i < most)
            *argument = c_convert_checked(sema, *argument, type->parameters.items[i], what);
        else
            *argument = is_float ? c_convert(*argument, c_basic(C_DOUBLE)) : c_promote(*argument);
    }
    return type->target;
}

// ---- Library functions ----

// What the letters a, x and T stand for in this call. NULL if the arguments do not suit.
static const CType *generic_type(const CExpr *call, const CBuiltin *builtin)
{
    const CType *type = NULL;
    int position = 1;
    for (const char *letter = builtin->signature + 1; *letter; letter++) {
        if (*letter == '?' || position > argument_count(call))
            continue;
        const CType *own = c_operand(call, position++)->type, *word = own->target;
        if (strchr("ABN", *letter)) {
            if (own->kind != C_TYPE_POINTER || !c_is_scalar(word) || word->bytes > 8 ||
                (word->bytes < 4 && builtin->is_cuda))
                return NULL;
            bool suits = *letter == 'A' || word->kind == C_TYPE_INTEGER ||
                         (*letter == 'B' && word->kind == C_TYPE_REAL);
            return suits ? c_unqualified(word) : NULL;
        }
        if (*letter != 'a' && *letter != 'x')
            continue;
        if (!c_is_arithmetic(own) || own->kind == C_TYPE_COMPLEX)
            return NULL;
        own = *letter == 'x' && c_is_integer(own) ? c_basic(C_DOUBLE) : own;
        type = c_common_type(type ? type : own, own);
    }
    return type ? type : c_basic(C_INT);
}

static const CType *letter_type(const CSema *sema, char letter, const CType *real,
                                const CType *generic)
{
    if (LETTER_TYPES[(int)letter])
        return c_basic(LETTER_TYPES[(int)letter]);
    switch (letter) {
    case 'r':
        return real;
    case 'z':
        return c_complex_of(real);
    case 'R':
        return c_pointer_to(real);
    case 'I':
    case 'U':
        return c_pointer_to(c_basic(letter == 'I' ? C_INT : C_UNSIGNED));
    case 'p':
    case 'P':
        return c_pointer_to(c_qualified(c_basic(C_VOID), letter == 'P' ? C_SPEC_CONST : 0));
    case 's':
    case 'S':
        return c_pointer_to(c_qualified(sema->char_type, letter == 's' ? C_SPEC_CONST : 0));
    case 'A':
    case 'B':
    case 'N':
        return c_pointer_to(generic);
    default:
        return generic;
    }
}

static const CType *signature_type(CSema *sema, CExpr *call)
{
    const CBuiltin *builtin = c_details(call)->builtin;
    const CType *real = c_basic(builtin->real);
    const CType *generic = generic_type(call, builtin);
    if (!generic)
        return c_refuse(sema, call->token, "'%s' cannot take arguments of these types",
                        builtin->name);
    CType function = {C_TYPE_FUNCTION, .is_prototype = true,
                      .target = letter_type(sema, builtin->signature[0], real, generic),
                      .is_variadic = strchr(builtin->signature, '.')};
    for (const char *letter = builtin->signature + 1; *letter; letter++)
        if (!strchr("?.", *letter))
            VEC_PUSH(function.parameters, letter_type(sema, *letter, real, generic));
    return convert_arguments(sema, call, &function, (int)strcspn(builtin->signature + 1, "?."));
}

// The call becomes the chosen operand, in parentheses.
static CExpr *choose(CSema *sema, CExpr *call)
{
    int64_t choice = 0;
    if (argument_count(call) != 3 ||
        !c_analyse_integer(sema, c_operand(call, 1), "the choice", &choice))
        return c_make_constant(call, c_basic(C_INVALID), 0);
    CExpr *chosen = c_operand(call, choice ? 2 : 3);
    *call = (CExpr){C_EXPR_GROUP, .span = call->span, .token = call->token};
    VEC_PUSH(call->operands, chosen);
    return c_analyse_expr(sema, call);
}

static const CBuiltin *builtin_named_by(const CExpr *expr)
{
    expr = c_ungrouped(expr);
    return expr->kind == C_EXPR_NAME ? c_find_builtin(expr->token->text) : NULL;
}

// The first of the functions that is generic in the right domain and precision.
static const CBuiltin *family_member(CExprList functions, CExprList arguments)
{
    VEC_EACH (function, functions) {
        const CBuiltin *candidate = builtin_named_by(*function);
        int64_t bytes = 0;
        bool is_complex = false;
        for (int i = 0; candidate && i < arguments.count; i++) {
            const CType *type = arguments.items[i]->type;
            if ((int)strlen(candidate->signature) > i + 1 &&
                strchr("rz", candidate->signature[i + 1])) {
                bytes = MAX(bytes, c_is_floating(type) ? c_real_type(type)->bytes : 8);
                is_complex |= type->kind == C_TYPE_COMPLEX;
            }
        }
        if (candidate && c_basic(candidate->real)->bytes == bytes &&
            (!is_complex || strchr(candidate->signature + 1, 'z')))
            return candidate;
    }
    return NULL;
}

// __builtin_tgmath lists the functions of a family, and then their arguments.
static bool resolve_type_generic(CSema *sema, CExpr *call)
{
    CExprList functions = {0}, arguments = {0};
    for (int i = 1; i <= argument_count(call); i++) {
        CExpr *operand = c_analyse_value(sema, c_operand(call, i));
        const CSymbol *symbol = c_named_symbol(operand);
        if (symbol && symbol->kind == C_SYMBOL_FUNCTION)
            VEC_PUSH(functions, c_bare(operand));
        else
            VEC_PUSH(arguments, operand);
    }
    c_own_details(call)->builtin = family_member(functions, arguments);
    call->operands.count = 1;
    VEC_EACH (argument, arguments)
        VEC_PUSH(call->operands, *argument);
    return c_details(call)->builtin;
}

static bool analyse_arguments(CSema *sema, CExpr *call)
{
    bool are_valid = true;
    for (int i = 1; i <= argument_count(call); i++) {
        call->operands.items[i] = c_analyse_value(sema, c_operand(call, i));
        are_valid &= c_operand(call, i)->type->kind != C_TYPE_INVALID;
    }
    return are_valid;
}

static CExpr *builtin_call(CSema *sema, CExpr *call)
{
    CBuiltinKind kind = c_details(call)->builtin->kind;
    c_operand(call, 0)->type = c_basic(C_VOID);
    if (kind == C_BUILTIN_CHOOSE)
        return choose(sema, call);
    if (kind == C_BUILTIN_IS_CONSTANT)
        return c_make_constant(call, c_basic(C_INT),
                               argument_count(call) == 1 &&
                                   c_analyse_unevaluated(sema, c_operand(call, 1))->is_constant);
    if (kind == C_BUILTIN_TYPE_GENERIC && !resolve_type_generic(sema, call))
        return c_make_constant(
            call, c_refuse(sema, call->token, "the device has no function for these arguments"), 0);
    if (sema->precision && sema->precision->bytes == 4)
        c_own_details(call)->builtin = c_single_precision(c_details(call)->builtin);
    call->type = analyse_arguments(sema, call) ? signature_type(sema, call) : c_basic(C_INVALID);
    if (call->type->kind == C_TYPE_INVALID)
        return call;
    kind = c_details(call)->builtin->kind;
    if (kind == C_BUILTIN_INFINITY || kind == C_BUILTIN_NAN) {
        c_make_constant(call, call->type, 0);
        c_own_details(call)->real = kind == C_BUILTIN_NAN ? NAN : INFINITY;
    } else if (kind == C_BUILTIN_COMPLEX) {
        const CExpr *real = c_operand(call, 1), *imaginary = c_operand(call, 2);
        call->type = c_complex_of(call->type);
        call->is_constant = real->is_constant && imaginary->is_constant;
        c_own_details(call)->real = c_details(real)->real;
        c_own_details(call)->imaginary = c_details(imaginary)->real;
    } else if (kind == C_BUILTIN_ATOMIC) {
        c_note_target_access(c_operand(call, 1), C_ACCESS_ATOMIC);
    }
    return call;
}

// A function that the user defines, or marks for the device, hides the library's.
static const CBuiltin *called_builtin(const CSema *sema, const CExpr *callee)
{
    const CBuiltin *builtin = builtin_named_by(callee);
    const CSymbol *symbol = builtin ? c_look_up(sema, c_ungrouped(callee)->token->text) : NULL;
    if (!symbol)
        return builtin;
    bool is_users = symbol->definition ? !symbol->definition->span.last->is_system
                                       : builtin->is_cuda && !symbol->token->is_system;
    bool is_hidden = symbol->kind != C_SYMBOL_FUNCTION || is_users ||
                     ((symbol->flags & C_SPEC_DEVICE) && !symbol->token->is_system);
    return is_hidden ? NULL : builtin;
}

// ---- Launches ----

static void analyse_extents(CSema *sema, const CChevrons *chevrons, CExprList extents, bool of_loop)
{
    if (extents.count > 3)
        error_at(chevrons->span.first->at, "a grid or block has at most three extents");
    VEC_EACH (extent, extents) {
        if (!*extent && !of_loop)
            error_at(chevrons->span.first->at, "only a loop's grid or block may be a star");
        if (!*extent)
            continue;
        const CType *type = c_analyse_expr(sema, *extent)->type;
        bool is_dim3 = type->record && type->record->fields.count == 3 && extents.count == 1 &&
                       c_find_field(type->record, intern("z"));
        if (!is_dim3 && !c_is_arithmetic(type) && type->kind != C_TYPE_INVALID)
            error_at((*extent)->span.first->at, "a grid or block must be an integer or a dim3");
    }
}

void c_analyse_chevrons(CSema *sema, CChevrons *chevrons, bool of_loop)
{
    analyse_extents(sema, chevrons, chevrons->grid, of_loop);
    analyse_extents(sema, chevrons, chevrons->block, of_loop);
    if (chevrons->shared_bytes)
        c_analyse_expr(sema, chevrons->shared_bytes);
    if (chevrons->stream)
        c_analyse_expr(sema, chevrons->stream);
}

static void check_launch(CSema *sema, CExpr *call)
{
    const CSymbol *callee = c_named_symbol(c_operand(call, 0));
    bool is_function = callee && callee->kind == C_SYMBOL_FUNCTION;
    bool is_kernel = is_function && (callee->flags & C_SPEC_GLOBAL);
    Location at = call->token->at;
    if (!c_details(call)->chevrons) {
        if (is_kernel && !sema->is_unevaluated)
            error_at(at, "the kernel '%s' needs a launch configuration in chevrons", callee->name);
        return;
    }
    if (sema->in_device_code)
        error_at(at, "launching a kernel from device code is not supported");
    else if (is_function && !is_kernel)
        error_at(at, "'%s' is not a kernel: it is not declared __global__", callee->name);
    c_analyse_chevrons(sema, c_details(call)->chevrons, false);
    VEC_PUSH(sema->program->launches, call);
}

// ---- Calls ----

// Many functions that only read through a pointer do not declare it const.
static void note_read_only_arguments(const CSema *sema, const CExpr *call)
{
    const CSymbol *callee = c_named_symbol(c_operand(call, 0));
    if (!callee || !sema->in_device_code || !sema->function || callee == sema->function->symbol)
        return;
    for (int i = 0; i < MIN(callee->parameters.count, argument_count(call)); i++) {
        bool only_reads = c_operand(call, i + 1)->type->kind == C_TYPE_POINTER;
        VEC_EACH (name, callee->parameters.items[i]->references)
            only_reads &= (*name)->reads_target || (*name)->access == C_ACCESS_NONE;
        if (only_reads)
            c_note_target_access(c_operand(call, i + 1), C_ACCESS_CONST_ADDRESS);
    }
}

static const CType *call_type(CSema *sema, CExpr *call)
{
    const CExpr *callee = c_operand(call, 0);
    if (callee->kind == C_EXPR_NAME && !c_look_up(sema, callee->token->text)) {
        CType *implicit = c_copy_type(&(CType){C_TYPE_FUNCTION, .target = c_basic(C_INT)});
        CSymbol *symbol = c_new_symbol(C_SYMBOL_FUNCTION, callee->token, implicit);
        symbol->is_undeclared = symbol->at_file_scope = true;
        c_bind(sema->scope, symbol);
    }
    callee = call->operands.items[0] = c_analyse_value(sema, c_operand(call, 0));
    analyse_arguments(sema, call);
    check_launch(sema, call);
    for (int i = 1; i <= argument_count(call) && !sema->in_device_code; i++) {
        const CSymbol *symbol = c_passed_symbol(c_operand(call, i));
        if (symbol && (symbol->flags & (C_SPEC_GLOBAL | C_SPEC_DEVICE_DATA))) {
            VEC_PUSH(sema->program->entity_calls, call);
            break;
        }
    }
    note_read_only_arguments(sema, call);
    if (callee->type->kind == C_TYPE_INVALID)
        return callee->type;
    const CType *type = callee->type->target;
    if (callee->type->kind != C_TYPE_POINTER || type->kind != C_TYPE_FUNCTION)
        return c_refuse(sema, call->token, "'%s' is not a function",
                        c_span_text(c_operand(call, 0)->span));
    return convert_arguments(sema, call, type, type->parameters.count);
}

CExpr *c_analyse_call(CSema *sema, CExpr *call)
{
    c_own_details(call)->builtin =
        c_details(call)->chevrons ? NULL : called_builtin(sema, c_operand(call, 0));
    if (c_details(call)->builtin)
        return builtin_call(sema, call);
    call->type = call_type(sema, call);
    return call;
}
