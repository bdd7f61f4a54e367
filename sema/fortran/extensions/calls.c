// Calls that gfortran refuses or takes otherwise: of nvfortran's library routines, and of external
// procedures whose definition it sees in the same file.
#include "sema/fortran/extensions/extensions.h"
#include "sema/fortran/host/host.h"
#include "sema/fortran/intrinsics/intrinsic_table.h"

#include <string.h>

enum { GFORTRAN_SEED_LENGTH = 8 };

// Without `use cudafor`, nvfortran finds these in a library. Here they need their interfaces.
static const char *const cudafor_externals[] = {
    "cudadevicesetcacheconfig",
    "cudadevicesetlimit",
    "cudadevicesynchronize",
    "cudagetdevice",
    "cudagetdevicecount",
    "cudagetlasterror",
    "cudamemgetinfo",
    "cudasetdevice",
    "cudastreamsynchronize",
    "cudathreadsynchronize",
    NULL,
};

// These came with Fortran 2008, so under an older -std they are a program's to define.
static const char *const recent_names[] = {
    "acosh", "asinh", "atanh",     "erf",   "erfc", "findloc",
    "gamma", "hypot", "log_gamma", "norm2", NULL,
};

static bool is_open_name(const Context *context, const char *name)
{
    return is_other_host_intrinsic(name) ||
           (g_strv_contains(recent_names, name) && standard_year(context) &&
            standard_year(context) < 2008);
}

static bool is_merely_typed(const Symbol *symbol)
{
    return !(symbol->attributes & ~ATTR_BIT(ATTR_PUBLIC) & ~ATTR_BIT(ATTR_PRIVATE)) &&
           !symbol->interface && !symbol->unit &&
           (symbol->kind == SYMBOL_INTRINSIC ||
            (symbol->kind == SYMBOL_PROCEDURE && !symbol->has_interface));
}

const char *implied_attribute(const Symbol *symbol)
{
    const Stmt *declaration = symbol->mentions.count ? symbol->mentions.items[0].stmt : NULL;
    if (!is_merely_typed(symbol) || !declaration || declaration->kind != STMT_DECLARATION ||
        declaration->declaration.type->kind == SPEC_PROCEDURE)
        return NULL;
    bool is_open =
        !symbol->is_dummy && is_open_name(&(Context){.scope = symbol->scope}, symbol->name);
    bool is_defined_here = table_get(symbol->scope->names->analysis->externals, symbol->name);
    if (is_open ? is_defined_here : symbol->kind != SYMBOL_INTRINSIC)
        return "external";
    return gfortran_has_name(symbol->name) || is_open ? "intrinsic" : NULL;
}

static void call_through_alias(const Review *review, const Expr *callee, const char *name,
                               Type type)
{
    fix(review, FIX_ALIAS, NULL, name);
    fix_expr(review, callee, external_alias(name));
    if (type.class != TYPE_NONE)
        fix(review, FIX_DECLARE, NULL,
            text_format("%s, external :: %s", type_spelling(type), external_alias(name)));
}

static void call_in_runtime(const Review *review, const Expr *callee)
{
    fix(review, FIX_USE, NULL, "cufc_legacy");
    fix_expr(review, callee, text_format("cufc_%s", callee->name));
}

// The file's own procedure comes before gfortran's. nvfortran's ran advances its argument, and its
// idate takes three; the link gives way to a program's own.
static void review_gnu_call(const Review *review, const Expr *callee, ArgumentList arguments)
{
    Scope *scope = review->context.scope;
    const char *name = callee->name;
    const Symbol *symbol = scope_find(scope, name);
    if (symbol ? symbol->is_dummy || !is_merely_typed(symbol)
               : scope_find_opaque(scope, name) != NULL)
        return;
    const Value *first = arguments.count > 0 ? arguments.items[0].value->info : NULL;
    if (table_get(scope->names->analysis->externals, name)) {
        fix(review, FIX_DECLARE, NULL, text_format("external :: %s", name));
    } else if (text_equal(name, "ran") && arguments.count == 1 && value_is_variable(first)) {
        Type type = symbol ? symbol->type : scope_implicit_type(scope, name);
        bool is_double = type.class == TYPE_REAL && type.kind == 8;
        call_through_alias(review, callee, is_double ? "cufc_double_ran" : name,
                           type_make(TYPE_REAL, is_double ? 8 : 4));
    } else if (text_equal(name, "idate") && arguments.count == 3) {
        call_in_runtime(review, callee);
    } else if (text_equal(name, "complex")) {
        VEC_EACH (part, arguments)
            part->value->info->is_extension &= !part->value->info->is_boz;
    }
}

// Calls a function of one of cufc's modules by `name`. A call statement drops its status.
static void call_cudafor(const Review *review, const Expr *callee, const char *name)
{
    const Stmt *stmt = review->context.stmt;
    if (stmt->kind == STMT_CALL && stmt->call.procedure == callee) {
        fix(review, FIX_USE, NULL, "cufc_legacy");
        fix_span(review, stmt, (Span){stmt->span.begin, callee->span.begin}, "call cufc_discard(");
        if (stmt->span.end > callee->span.end)
            fix_span(review, stmt, (Span){stmt->span.end - 1, stmt->span.end}, "))");
        else
            name = text_format("%s())", name);
    }
    if (name != callee->name)
        fix_expr(review, callee, name);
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

// What gfortran refuses only because it sees the definition is called under an alias.
static void review_external_call(const Review *review, const Expr *callee, Value *call)
{
    const Symbol *procedure = call->symbol, *definition = procedure->definition;
    Type type = call->type;
    if (!definition && review->context.scope->names->analysis->program->uses_cuda &&
        g_strv_contains(cudafor_externals, callee->name)) {
        fix(review, FIX_USE, NULL,
            text_format("cudafor, only: cufc_%s => %s", callee->name, callee->name));
        call_cudafor(review, callee, text_format("cufc_%s", callee->name));
    }
    if (type.class == TYPE_NONE && is_module_name(review->context.scope, callee->name))
        call_through_alias(review, callee, callee->name, type);
    if (!definition || call->operands.count != definition->dummies.count)
        return;
    bool is_plain = definition->is_function && definition->result->rank == 0 &&
                    type_is_known(definition->type) &&
                    (type_is_numeric(definition->type) || definition->type.class == TYPE_LOGICAL);
    bool converts = is_plain && type_is_numeric(type) && type_is_numeric(definition->type) &&
                    type_is_known(type) && !type_equal(type, definition->type);
    if (type.class == TYPE_NONE ? (definition->is_function ? is_plain : wants_interface(definition))
                                : converts || (is_plain && wants_interface(definition)))
        call_through_alias(review, callee, callee->name,
                           type.class == TYPE_NONE ? type : definition->type);
    if (!converts)
        return;
    warning_at(call->at, "'%s' is defined as %s, so its result is converted", callee->name,
               type_spelling(definition->type));
    call->type = definition->type;
    convert_in_place(&review->context, call, type);
}

// The function with an interface that a name means, or the first of a generic's; or NULL.
static const Symbol *function_named(Scope *scope, const Expr *name)
{
    const Symbol *symbol = name->kind == EXPR_NAME ? scope_find(scope, name->name) : NULL;
    if (symbol && symbol->kind == SYMBOL_GENERIC && symbol->specifics.count > 0)
        symbol = symbol->specifics.items[0];
    return symbol && symbol->kind == SYMBOL_PROCEDURE && symbol->is_function &&
                   symbol->has_interface
               ? symbol
               : NULL;
}

// The right side of an assignment may call a function by its name alone.
void review_bare_function(const Review *review, const Expr *value)
{
    Scope *scope = review->context.scope;
    const Symbol *function = function_named(scope, value);
    if (function && !(function->unit && scope_contains(function->unit->info->scope, scope)))
        fix_expr(review, value, text_format("%s()", expr_text(value)));
}

void review_call(const Review *review, const Expr *callee, ArgumentList arguments, Value *call)
{
    review_override_keywords(review, arguments, call);
    if (callee->kind != EXPR_NAME || value_is_designator(call))
        return;
    const Symbol *procedure = call->kind == VALUE_CALL ? call->symbol : NULL;
    if (call->symbol && call->symbol->kind == SYMBOL_OPAQUE && call->symbol->opaque_module)
        review_foreign_call(review, call->symbol, arguments);
    if (procedure && procedure->runs == RUNS_AS_KERNEL)
        review_unlisted_kernel(review, callee, procedure);
    if (procedure && text_equal(procedure->bind_name, "cufc_on_device"))
        fix_expr(review, call->syntax, ".false.");
    if (!(procedure && procedure->has_interface) && !value_generic(call) &&
        scope_find(review->context.scope, intern("cufftxtmalloc")) &&
        (g_str_has_prefix(callee->name, "cufftmp") ||
         text_equal(callee->name, "cufftxtsetdistribution")))
        error_at(call->at, "cufc lacks cuFFTMp's distributed transforms, which '%s' belongs to",
                 callee->name);
    if (is_open_name(&review->context, callee->name))
        review_gnu_call(review, callee, arguments);
    if (procedure && procedure->kind == SYMBOL_PROCEDURE && !procedure->has_interface &&
        !procedure->is_dummy && !symbol_has(procedure, ATTR_POINTER))
        review_external_call(review, callee, call);
    const Symbol *function = function_named(review->context.scope, callee);
    if (is_runtime_procedure(function) || is_from_library(function)) {
        const Value *first = arguments.count ? arguments.items[0].value->info : NULL;
        call_cudafor(review, callee, callee->name);
        // These hints once took a kernel's name as a string.
        if (first && first->type.class == TYPE_CHARACTER && call->syntax &&
            g_pattern_match_simple("cudafuncset*config", callee->name))
            fix_expr(review, call->syntax, "0");
    }
    if (call->intrinsic != INTRINSIC_RANDOM_SEED)
        return;
    // nvfortran takes a seed of any length and kind.
    const Value *seed =
        arguments.count == 1 && !call->operands.items[0] ? arguments.items[0].value->info : NULL;
    int64_t length = seed && seed->rank == 1 ? value_size(seed) : GFORTRAN_SEED_LENGTH;
    bool is_other_kind = seed && seed->type.class == TYPE_INTEGER && seed->type.kind &&
                         seed->type.kind != review->context.scope->kinds.integer;
    if (is_other_kind ||
        (length == NOT_CONSTANT ? review->context.scope->names->analysis->program->uses_cuda
                                : length < GFORTRAN_SEED_LENGTH))
        call_in_runtime(review, callee);
}
