// Gives each variable, function and type a legal name, as close to the user's as it can be.
#include "codegen/device/printer.h"

#include "base/arena.h"

#include <string.h>

// C++'s keywords, CUDA's built-ins, the lower-case macros of the headers that nvcc includes, and
// the names that generated code uses without a prefix.
static const char RESERVED[] =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t"
    " char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr"
    " constinit continue decltype default delete do double dynamic_cast else enum explicit export"
    " extern false float for friend goto if inline int long mutable namespace new noexcept not"
    " not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires"
    " restrict return short signed sizeof static static_assert static_cast struct switch template"
    " this thread_local throw true try typedef typeid typename typeof union unsigned using virtual"
    " void volatile wchar_t while xor xor_eq"
    " blockDim blockIdx gridDim threadIdx warpSize dim3 cufc memcpy size_t int64_t"
    " alloca assert assert_perror errno i386 linux math_errhandling offsetof stderr stdin stdout"
    " strdupa strndupa unix va_arg va_copy va_end va_start issubnormal isascii toascii"
    " sched_priority be16toh be32toh be64toh htobe16 htobe32 htobe64 htole16 htole32 htole64"
    " le16toh le32toh le64toh ";

const char *cuda_identifier(const char *name)
{
    g_autoptr(GString) legal = g_string_new(NULL);
    if (!name || !*name || g_ascii_isdigit(*name))
        g_string_append_c(legal, 'v');
    for (const char *each = name; each && *each; each++)
        g_string_append_c(legal, g_ascii_isalnum(*each) ? *each : '_');
    size_t stem_length = legal->len;
    while (stem_length > 1 && legal->str[stem_length - 1] == '_')
        stem_length--;
    g_autofree char *word = g_strdup_printf(" %.*s ", (int)stem_length, legal->str);
    const char *stem = word + 1;
    // Macros with other names are upper case, or start with an underscore or with "cuda".
    if (strstr(RESERVED, word) || g_ascii_isupper(*stem) || *stem == '_' ||
        g_str_has_prefix(stem, "cuda") || g_str_has_prefix(stem, "cufc_"))
        g_string_append_c(legal, '_');
    return intern(legal->str);
}

static bool is_taken(const Printer *printer, const char *name)
{
    return g_hash_table_contains(printer->unit_names, name) ||
           (printer->local_names && g_hash_table_contains(printer->local_names, name));
}

static const char *claim(Printer *printer, const char *wanted)
{
    GHashTable *scope = printer->local_names ? printer->local_names : printer->unit_names;
    const char *stem = intern(wanted), *name = stem;
    int number = MAX(1, GPOINTER_TO_INT(g_hash_table_lookup(scope, stem)));
    while (is_taken(printer, name)) {
        g_autofree char *numbered = g_strdup_printf("%s_%d", stem, ++number);
        name = intern(numbered);
    }
    g_hash_table_insert(scope, (void *)name, GINT_TO_POINTER(1));
    g_hash_table_insert(scope, (void *)stem, GINT_TO_POINTER(number));
    return name;
}

const char *cuda_fresh_name(Printer *printer, const char *stem, const char *suffix)
{
    return claim(printer, text_format("%s%s", stem, suffix));
}

const char *cuda_name(const Printer *printer, const void *node)
{
    return g_hash_table_lookup(printer->names, node);
}

static bool name_once(Printer *printer, const void *node, const char *wanted)
{
    if (cuda_name(printer, node))
        return false;
    g_hash_table_insert(printer->names, (void *)node, (void *)claim(printer, wanted));
    return true;
}

static void name_type(Printer *printer, const IrType *type)
{
    while (type && type->element)
        type = type->element;
    if (!type || type->kind != IR_STRUCT || cuda_name(printer, type))
        return;
    name_once(printer, type, text_format("%s_type", cuda_identifier(type->name)));
    VEC_PUSH(printer->structs, type);
    VEC_EACH (field, type->fields)
        name_type(printer, field->type);
}

static void reserve(Printer *printer, const char *name)
{
    g_hash_table_insert(printer->unit_names, (void *)intern(name), GINT_TO_POINTER(1));
}

static void reserve_foreign_names(Printer *printer, const IrFunction *function)
{
    if (function->symbol)
        reserve(printer, function->symbol);
    if (function->symbol && function->kind != IR_KERNEL)
        g_hash_table_insert(printer->names, (void *)function, (void *)function->symbol);
    VEC_EACH (expr, function->facts->expressions)
        if ((*expr)->kind == IR_LIBRARY_CALL)
            reserve(printer, (*expr)->text);
}

static void name_expression_types(Printer *printer, const IrExpr *expr)
{
    name_type(printer, expr->type);
    VEC_EACH (operand, expr->operands)
        name_expression_types(printer, *operand);
}

// Module data, tables and scratch are named in the arguments of every kernel that reaches them.
static void name_shared_things(Printer *printer, const IrFunction *function)
{
    if (function->kind != IR_REGION)
        name_once(printer, function, cuda_identifier(function->name));
    if (function->facts->survey)
        name_once(printer, function->facts->survey,
                  text_format("cufc_%s_survey", cuda_name(printer, function)));
    name_type(printer, function->result);
    VEC_EACH (expr, function->facts->expressions)
        name_type(printer, (*expr)->type);
    VEC_EACH (each, function->facts->variables) {
        IrVariable *variable = *each;
        const char *wanted = cuda_identifier(variable->name);
        name_type(printer, variable->type);
        if (variable->storage == IR_INPUT && variable->source.exporter)
            name_once(printer, variable, wanted);
        if (variable->facts->scratch)
            name_once(printer, variable->facts->scratch, text_format("%s_place", wanted));
        if (variable->storage == IR_TABLE && name_once(printer, variable, wanted)) {
            name_once(printer, &variable->initial, text_format("%s_table", wanted));
            name_expression_types(printer, variable->initial);
            VEC_PUSH(printer->tables, variable);
        }
    }
}

// The user's arrays choose first, then the other variables.
static void name_locals(Printer *printer, const IrFunction *function)
{
    printer->local_names = arena_table();
    g_hash_table_insert(printer->scopes, (void *)function, printer->local_names);
    VEC_EACH (variable, function->facts->variables)
        if ((*variable)->rank > 0 && !(*variable)->is_temporary)
            name_once(printer, *variable, cuda_identifier((*variable)->name));
    VEC_EACH (variable, function->facts->variables)
        name_once(printer, *variable, cuda_identifier((*variable)->name));
    VEC_EACH (variable, function->facts->variables)
        if ((*variable)->facts->is_lent)
            name_once(printer, &(*variable)->initial,
                      text_format("%s_home", cuda_name(printer, *variable)));
    if (function->facts->survey)
        name_locals(printer, function->facts->survey);
}

void cuda_name_unit(Printer *printer)
{
    IrFunctionList functions = printer->unit->facts->functions;
    printer->names = arena_table();
    printer->unit_names = arena_table();
    printer->scopes = arena_table();
    VEC_EACH (function, functions)
        reserve_foreign_names(printer, *function);
    VEC_EACH (function, functions)
        name_shared_things(printer, *function);
    VEC_EACH (plan, printer->unit->plans) {
        reserve_foreign_names(printer, *plan);
        name_shared_things(printer, *plan);
    }
    VEC_EACH (function, functions)
        name_locals(printer, *function);
    VEC_EACH (plan, printer->unit->plans)
        name_locals(printer, *plan);
}

void cuda_enter(Printer *printer, const IrFunction *function)
{
    arena_release_passing();
    printer->function = function;
    printer->local_names = g_hash_table_lookup(printer->scopes, function);
}
