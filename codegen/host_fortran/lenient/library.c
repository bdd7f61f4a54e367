// Calls of nvfortran's library routines that gfortran refuses or takes otherwise.
#include "codegen/host_fortran/lenient/lenient.h"

#include "codegen/host_fortran/calls/calls.h"
#include "codegen/host_fortran/data/data.h"

// Intrinsics of gfortran's that are ordinary names to nvfortran.
static const char *const gnu_names[] = {
    "abort",  "access", "alarm",  "backtrace", "chdir",  "chmod",  "complex", "ctime",  "dtime",
    "etime",  "fdate",  "fgetc",  "flush",     "fnum",   "fputc",  "free",    "fstat",  "ftell",
    "getcwd", "getgid", "getpid", "getuid",    "hostnm", "idate",  "ierrno",  "irand",  "isatty",
    "itime",  "kill",   "link",   "long",      "lstat",  "ltime",  "malloc",  "mclock", "ran",
    "rand",   "rename", "secnds", "second",    "short",  "signal", "sleep",   "srand",  "stat",
    "symlnk", "system", "time",   "time8",     "umask",  "unlink", NULL,
};

static bool is_left_to_gfortran(const Symbol *symbol)
{
    return !symbol || symbol->kind == SYMBOL_INTRINSIC ||
           (symbol->kind == SYMBOL_PROCEDURE && !symbol->has_interface && !symbol->is_dummy &&
            !symbol_has(symbol, ATTR_EXTERNAL) && !symbol_has(symbol, ATTR_POINTER));
}

static bool file_defines(const Patcher *patcher, const char *name)
{
    VEC_EACH (unit, patcher->edits->tree->units)
        if ((*unit)->name == name && (*unit)->info->symbol)
            return true;
    return false;
}

bool is_intrinsic_to_gfortran(const Patcher *patcher, const Symbol *function)
{
    return function->kind == SYMBOL_INTRINSIC ||
           (!function->is_dummy && g_strv_contains(gnu_names, function->name) &&
            !file_defines(patcher, function->name));
}

// nvfortran's ran advances its argument, and its idate takes three.
static void forgive_routine(Patcher *patcher, const Expr *callee, int argument_count)
{
    const char *name = callee->kind == EXPR_NAME ? callee->name : "";
    bool is_ours = (text_equal(name, "ran") && argument_count == 1) ||
                   (text_equal(name, "idate") && argument_count == 3);
    if (!g_strv_contains(gnu_names, name) ||
        !is_left_to_gfortran(scope_find(patcher->frame->scope, name)))
        return;
    if (file_defines(patcher, name)) {
        add_declaration(patcher, text_format("external :: %s", name));
    } else if (is_ours && !scope_find_opaque(patcher->frame->scope, name)) {
        add_use(patcher, "cufc_legacy");
        edit_expr(patcher->edits, callee, text_format("cufc_%s", name));
    }
}

// These once took a kernel's name as a string. They are only hints.
static bool is_hint_by_name(const Patcher *patcher, const Expr *call)
{
    const Expr *callee = call->apply.base;
    const Value *kernel =
        call->apply.arguments.count ? call->apply.arguments.items[0].value->info : NULL;
    return kernel && kernel->type.class == TYPE_CHARACTER && callee->kind == EXPR_NAME &&
           g_str_has_prefix(callee->name, "cudafuncset") &&
           g_str_has_suffix(callee->name, "config") &&
           is_runtime_procedure(scope_find(patcher->frame->scope, callee->name));
}

// Without `use cudafor`, nvfortran finds these in a library. Here they need their interfaces.
static void import_from_cudafor(Patcher *patcher, const Value *call)
{
    static const char *const names[] = {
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
    const Symbol *function = call->kind == VALUE_CALL ? call->symbol : NULL;
    if (!function || function->has_interface || function->definition || function->is_dummy ||
        !g_strv_contains(names, function->name))
        return;
    add_use(patcher, text_format("cudafor, only: cufc_%s => %s", function->name, function->name));
    edit_expr(patcher->edits, call->syntax->apply.base, text_format("cufc_%s", function->name));
}

void forgive_library_call(Patcher *patcher, Value *call)
{
    if (is_hint_by_name(patcher, call->syntax))
        rewrite(patcher, call, "0");
    if (patcher->uses_cuda)
        import_from_cudafor(patcher, call);
    if (call->kind == VALUE_INTRINSIC)
        forgive_intrinsic_call(patcher, call);
    else
        forgive_routine(patcher, call->syntax->apply.base, call->syntax->apply.arguments.count);
}

// nvfortran takes a seed of any length.
static void forgive_seed(Patcher *patcher, const Value *call)
{
    const Value *put = value_argument(call, "put"), *get = value_argument(call, "get");
    enum { LONGEST_SEED = 8 };
    const Value *seed = put ? put : get;
    if (!seed || seed->rank != 1 || value_size(seed) >= LONGEST_SEED ||
        (value_size(seed) == NOT_CONSTANT && !patcher->uses_cuda))
        return;
    add_use(patcher, "cufc_legacy");
    edit_replace(patcher->edits, patcher->frame->stmt,
                 text_format("call cufc_%s_seed(%s)", put ? "put" : "get", text_of(patcher, seed)));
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

void forgive_bare_function(Patcher *patcher, const Expr *value)
{
    Scope *scope = patcher->frame->scope;
    const Symbol *function = function_named(scope, value);
    if (function && !(function->unit && scope_contains(function->unit->info->scope, scope)))
        edit_expr(patcher->edits, value, text_format("%s()", expr_text(value)));
}

// A call statement may name one of cudafor's functions.
static void forgive_called_function(Patcher *patcher, const Stmt *call)
{
    const Expr *name = call->call.procedure;
    if (!is_runtime_procedure(function_named(patcher->frame->scope, name)))
        return;
    const char *reference =
        edited_span(patcher->edits, call->source, (Span){name->span.begin, call->span.end});
    bool has_parentheses = call->call.arguments_span.end > call->call.arguments_span.begin;
    use_runtime(patcher);
    edit_replace(patcher->edits, call,
                 text_format("block\ninteger :: cufc_status\ncufc_status = %s%s\nend block",
                             reference, has_parentheses ? "" : "()"));
}

void forgive_library_statement(Patcher *patcher, const Stmt *call)
{
    const Value *value = call->info->call;
    if (value && value->kind == VALUE_INTRINSIC && value->intrinsic == INTRINSIC_RANDOM_SEED)
        forgive_seed(patcher, value);
    forgive_routine(patcher, call->call.procedure, call->call.arguments.count);
    forgive_called_function(patcher, call);
}
