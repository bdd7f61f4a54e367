// Runs analysis over a file, and keeps its scopes.
#include "base/arena.h"
#include "sema/c/sema.h"

#include <stdarg.h>

const CType *c_refuse(const CSema *sema, const CToken *at, const char *format, ...)
{
    if (sema->in_device_code) {
        va_list arguments;
        va_start(arguments, format);
        error_at(at->at, "%s", (char *)arena_adopt(g_strdup_vprintf(format, arguments), g_free));
        va_end(arguments);
    }
    return c_basic(C_INVALID);
}

void c_open_scope(CSema *sema)
{
    CScope *scope = NEW(CScope);
    scope->outer = sema->scope;
    sema->scope = scope;
}

void c_close_scope(CSema *sema)
{
    sema->scope = sema->scope->outer;
}

CSymbol *c_look_up(const CSema *sema, const char *name)
{
    for (const CScope *scope = sema->scope; scope; scope = scope->outer) {
        CSymbol *symbol = scope->names ? g_hash_table_lookup(scope->names, name) : NULL;
        if (symbol)
            return symbol;
    }
    return NULL;
}

CSymbol *c_new_symbol(CSymbolKind kind, const CToken *token, const CType *type)
{
    CSymbol *symbol = NEW(CSymbol);
    *symbol = (CSymbol){kind, token->text, token, .type = type};
    return symbol;
}

void c_bind(CScope *scope, CSymbol *symbol)
{
    if (!scope->names)
        scope->names = arena_table();
    g_hash_table_insert(scope->names, (void *)symbol->name, symbol);
}

CProgram *c_analyse(const CUnit *unit)
{
    CSema sema = {.program = NEW(CProgram)};
    sema.program->unit = unit;
    sema.char_type =
        c_basic(c_is_defined(unit->source, "__CHAR_UNSIGNED__") ? C_CHAR_WITHOUT_SIGN : C_CHAR);
    c_open_scope(&sema);
    sema.file_scope = sema.scope;
    c_find_routines(&sema);
    VEC_EACH (declaration, unit->declarations)
        if ((*declaration)->pragma)
            c_analyse_file_directive(&sema, (*declaration)->pragma);
        else
            c_analyse_declaration(&sema, *declaration);
    VEC_EACH (symbol, sema.mentioned)
        VEC_EACH (name, (*symbol)->references)
            (*symbol)->has_address_taken |=
                (*name)->in_device_code && (*name)->access >= C_ACCESS_ADDRESS;
    c_check_host_code(sema.program);
    return sema.program;
}
