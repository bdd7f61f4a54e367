// Analyses the directives of OpenACC and OpenMP, and checks where each stands.
#include "base/arena.h"
#include "base/text.h"
#include "sema/c/sema.h"
#include "sema/directives/rules.h"

enum {
    ON_DEVICE = ACC_LOOP | ACC_ATOMIC | ACC_READ | ACC_CAPTURE | ACC_CACHE | ACC_ROUTINE |
                OMP_BLOCK | OMP_BARRIER,
    AT_FILE_SCOPE = ACC_DECLARE | ACC_ROUTINE | ACC_END | OMP_REQUIRES,
};

void c_refuse_host_pragmas(CSpan span)
{
    for (const CToken *token = span.first; token < span.last; token++)
        if (token->kind == C_TOKEN_DIRECTIVE && c_token_is(token, "#pragma omp") &&
            !c_token_is(token + 1, "metadirective"))
            error_at(token->at, "the OpenMP directive '%s' is not supported in device code",
                     token[1].text);
}

void c_drop_repeated_directives(CStmt *statement, const Directive *own)
{
    while (statement->kind == C_STMT_DIRECTIVE && statement->body) {
        const Directive *other = &statement->pragma->directive;
        const bool repeats = statement->body->kind == C_STMT_DIRECTIVE &&
                             statement->body->pragma->directive.roles & ACC_ATOMIC;
        if (other->roles & ACC_ATOMIC ? !repeats
                                      : text_equal(other->prefix, own->prefix) ||
                                            !(other->roles & (ACC_COMPUTE | ACC_LOOP)))
            break;
        CStmt *body = statement->body;
        *statement = *body;             // and the pragma is nobody's
        body->kind = C_STMT_EXPRESSION; // it is no longer in the tree
    }
    CStmt *parts[] = {statement->body, statement->otherwise};
    for (size_t k = 0; k < G_N_ELEMENTS(parts); k++)
        if (parts[k])
            c_drop_repeated_directives(parts[k], own);
    VEC_EACH (item, statement->items)
        c_drop_repeated_directives(*item, own);
}

// ---- Declarations ----

static void declare_items(CSema *sema, const CPragma *pragma)
{
    VEC_EACH (item, pragma->items) {
        CSymbol *symbol = c_named_symbol(item->object);
        const bool is_for_life = symbol && c_is_static(symbol) && !sema->function;
        if (!sema->function &&
            (!is_for_life || (item->ranges.count && symbol->type->kind != C_TYPE_ARRAY)))
            error_at(item->span.first->at, "outside a function, '%s' takes only whole variables",
                     directive_text(&pragma->directive));
        else if (!sema->function && item->clause->actions & (DATA_OUT | DATA_PRESENT) &&
                 !(item->clause->actions & DATA_DEVICE))
            error_at(item->clause->at, "the clause '%s' cannot stand outside a function",
                     item->clause->name);
        if (is_for_life && !symbol->declared)
            VEC_PUSH(sema->program->declared, symbol);
        if (symbol)
            symbol->declared = item->clause;
    }
}

static void check_routine(const CSema *sema, const CPragma *pragma)
{
    VEC_EACH (name, pragma->directive.arguments) {
        const CSymbol *symbol = c_look_up(sema, name->expr->token->text);
        if (name->expr->kind != C_EXPR_NAME || (symbol && symbol->kind != C_SYMBOL_FUNCTION))
            error_at(name->expr->span.first->at, "'%s' is not a function",
                     c_span_text(name->expr->span));
    }
    if (sema->function && pragma->directive.roles == ACC_ROUTINE &&
        !pragma->directive.arguments.count)
        error_at(pragma->span.first->at, "inside a function, '%s' must name what it applies to",
                 directive_text(&pragma->directive));
}

void c_analyse_file_directive(CSema *sema, CPragma *pragma)
{
    const Directive *directive = &pragma->directive;
    const Location at = pragma->span.first->at;
    if (!check_directive_name(directive, at))
        return;
    if (directive->roles == OMP_MAPPER) {
        c_analyse_mapper(sema, pragma);
        return;
    }
    if (directive->roles & ~AT_FILE_SCOPE)
        error_at(at, "'%s' must stand inside a function", directive_text(directive));
    else if (directive->roles == ACC_END && !(directive->is_openmp && sema->target_blocks))
        error_at(at, "'%s' ends nothing", directive_text(directive));
    c_analyse_clauses(sema, pragma);
    if (directive->roles & ACC_ROUTINE)
        check_routine(sema, pragma);
    declare_items(sema, pragma);
    if (directive->is_openmp && sema->target_blocks + (directive->roles != ACC_END))
        sema->target_blocks += (directive->roles == ACC_ROUTINE) - (directive->roles == ACC_END);
}

// ---- Statements ----

static void check_loops(const CStmt *directive)
{
    const Directive *own = &directive->pragma->directive;
    const int found = c_governed_loops(directive).count, wanted = collapsed_loops(own->clauses);
    if (!found)
        error_at(directive->span.first->at, "'%s' must be followed by a for loop",
                 directive_text(own));
    else if (found < wanted)
        error_at(directive->span.first->at, "'%s' joins %d loops, but the nest has %d",
                 directive_text(own), wanted, found);
}

static void analyse_compute_construct(CSema *sema, CStmt *statement)
{
    CRegion *region = NEW(CRegion);
    *region = (CRegion){statement, .function = sema->function->symbol};
    c_drop_repeated_directives(statement->body, &statement->pragma->directive);
    c_refuse_host_pragmas(statement->body->span);
    sema->in_device_code = true;
    sema->region = statement->region = region;
    VEC_EACH (item, statement->pragma->items)
        if (item->clause->kind != CLAUSE_DATA)
            c_note_mention(sema, c_root_name(item->object)->symbol);
    c_analyse_statement(sema, statement->body);
    sema->region = NULL;
    sema->in_device_code = false;
    VEC_PUSH(sema->program->regions, region);
}

// Whether, through other directives, it governs a statement that runs on the device.
static bool governs_region(const CStmt *directive, bool of_cuf)
{
    const CStmt *body = directive->body;
    if (!body || body->kind != C_STMT_DIRECTIVE)
        return body && body->kind == C_STMT_KERNEL_DO;
    return (!of_cuf && body->pragma->directive.roles & ACC_COMPUTE) || governs_region(body, of_cuf);
}

void c_analyse_directive(CSema *sema, CStmt *statement)
{
    CPragma *pragma = statement->pragma;
    const Directive *directive = &pragma->directive;
    const Location at = statement->span.first->at;
    const bool is_hosts =
        !sema->in_device_code &&
        (directive->is_openmp ? !is_for_target(directive) : directive->roles & ACC_ATOMIC);
    // One loop may carry directives for several compilers. Then `cuf` counts, or else the first
    // that is for the device.
    if (!sema->in_device_code && directive->roles & ACC_LOOP &&
        governs_region(statement, directive->roles & ACC_COMPUTE)) {
        statement->kind = C_STMT_BLOCK;
        VEC_PUSH(statement->items, statement->body);
        statement->body = NULL;
        c_analyse_statement(sema, statement->items.items[0]);
        return;
    }
    pragma->is_hosts = is_hosts;
    pragma->is_in_device_code = sema->in_device_code;
    if (!is_hosts && directive->error) {
        error_at(at, "%s", directive->error);
        return;
    }
    if (!is_hosts && !check_directive_name(directive, at))
        return;
    // In a routine, a data region can only say what is true there already.
    const unsigned allowed = ON_DEVICE | (sema->region ? 0 : ACC_DATA | ACC_DECLARE);
    if (sema->in_device_code && directive->roles & ~allowed) {
        error_at(at, "'%s' cannot stand in code that runs on the device",
                 directive_text(directive));
        return;
    }
    if (directive->roles & (ACC_END | OMP_REQUIRES))
        error_at(at, "'%s' cannot stand inside a function", directive_text(directive));
    if (directive->roles == OMP_MAPPER)
        c_analyse_mapper(sema, pragma);
    else if (!is_hosts)
        c_analyse_clauses(sema, pragma);
    const unsigned roles = c_roles(statement);
    if (roles & ACC_ROUTINE)
        check_routine(sema, pragma);
    if (roles & ACC_DECLARE)
        declare_items(sema, pragma);
    const int errors = error_count();
    if (roles & ACC_COMPUTE)
        analyse_compute_construct(sema, statement);
    else if (statement->body)
        c_analyse_statement(sema, statement->body);
    if (roles && statement->body)
        c_add_implicit_items(sema, statement);
    if (roles & ACC_LOOP)
        check_loops(statement);
    if (roles & ACC_ATOMIC && error_count() == errors)
        c_analyse_atomic(statement);
}
