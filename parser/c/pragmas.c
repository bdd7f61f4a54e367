// Hands pragmas to the grammar of directives, and parses their arguments as C.
#include "base/arena.h"
#include "base/text.h"
#include "parser/c/c_grammar.tab.h"

// Whether it is a metadirective that may choose a target construct, or brackets variants of
// functions.
static bool may_choose_device_code(const CPragma *pragma)
{
    const CToken *name = pragma->span.first + 1;
    const bool begins = c_token_is(name, "begin");
    for (const CToken *token = name; token < pragma->span.last; token++)
        if (c_token_is(token, "target") && c_token_is(name + begins, "metadirective"))
            return true;
    return begins && c_token_is(name + 1, "declare") && c_token_is(name + 2, "variant");
}

// `ordered` has no statement of its own when it has a dependence.
static bool is_only_for_host(const Directive *directive)
{
    if (!directive->is_openmp || is_for_target(directive))
        return false;
    return !directive->roles || directive->roles & ACC_END ||
           (directive->leaves & LEAF_ORDERED && directive->clauses.count);
}

static CPragma *read_pragma(const CToken *first)
{
    CPragma *pragma = NEW(CPragma);
    DirectiveTokenList words = {0};
    const CToken *token = first + 1;
    for (; token->kind != C_TOKEN_PRAGMA_END && token->kind != C_TOKEN_END; token++) {
        if (c_token_is(token, "<<<") && c_token_is(c_closing(token), ">>>")) {
            token = c_closing(token);
            continue;
        }
        VEC_PUSH(pragma->tokens, token);
        VEC_PUSH(words, (DirectiveToken){token->text, token->at, token->kind == C_TOKEN_WORD});
    }
    VEC_PUSH(pragma->tokens, token);
    pragma->span = (CSpan){first, token - (token->kind == C_TOKEN_END)};
    pragma->directive = parse_directive(words,
                                        c_token_is(first, "#pragma cuf")   ? SENTINEL_CUF
                                        : c_token_is(first, "#pragma acc") ? SENTINEL_ACC
                                                                           : SENTINEL_OMP,
                                        false);
    return pragma;
}

void c_read_pragmas(CNames *names, CSource *source)
{
    VEC_EACH (token, source->tokens) {
        if (token->kind != C_TOKEN_PRAGMA)
            continue;
        CPragma *pragma = read_pragma(token);
        if (pragma->directive.is_openmp && may_choose_device_code(pragma))
            error_at(token->at, "the OpenMP directive '%s' is not supported",
                     c_token_is(token + 2, "declare") ? "begin declare variant" : "metadirective");
        if (!is_only_for_host(&pragma->directive)) {
            g_hash_table_insert(names->pragmas, token, pragma);
            VEC_PUSH(names->unit->pragmas, pragma);
            continue;
        }
        for (CToken *part = token; part <= pragma->span.last; part++)
            part->kind = C_TOKEN_DIRECTIVE;
    }
}

int c_pragma_token(const CPragma *pragma)
{
    const unsigned roles = pragma->directive.roles;
    if (roles & (CUF_DEVICE | CUF_SCRATCH))
        return roles & CUF_DEVICE ? C_YY_DEVICE_PRAGMA : C_YY_SCRATCH_PRAGMA;
    return roles & (CUF_LOOP | ACC_COMPUTE | ACC_LOOP | ACC_DATA | ACC_HOST_DATA | ACC_ATOMIC |
                    OMP_BLOCK)
               ? C_YY_CONSTRUCT_PRAGMA
               : C_YY_LONE_PRAGMA;
}

static CParser parse_part(const CParser *outer, int start, const CToken *first, const CToken *end)
{
    CParser parser = {outer->names, first, end, .start_token = start};
    c_yyparse(&parser);
    return parser;
}

// A star, as in tile(*, *), becomes 0.
static void parse_arguments(const CParser *parser, const CPragma *pragma,
                            DirectiveArgumentList arguments)
{
    VEC_EACH (argument, arguments) {
        const CToken *first = pragma->tokens.items[argument->first],
                     *last = pragma->tokens.items[argument->end - 1];
        if (first != last || !c_token_is(first, "*"))
            argument->expr = parse_part(parser, C_YY_START_ARGUMENT, first, last + 1).argument;
        if (!argument->expr)
            argument->expr = c_new_expr(C_EXPR_CONSTANT, (CSpan){first, last}, first, NULL, NULL);
    }
}

// What is wrong with one of OpenMP's host directives matters only if it turns out to be in device
// code, so sema is left to say.
CPragma *c_finish_pragma(const CParser *parser, const CToken *first)
{
    CPragma *pragma = g_hash_table_lookup(parser->names->pragmas, first);
    Directive *directive = &pragma->directive;
    const bool may_be_hosts = directive->is_openmp && !is_for_target(directive);
    Diversion diversion;
    if (!directive->roles && !directive->error) // sema refuses it by name
        return pragma;
    if (may_be_hosts)
        diagnostics_divert(&diversion);
    if (directive->error)
        error_at(pragma->tokens.items[directive->error_position]->at, "%s", directive->error);
    for (const CToken *token = first; token < pragma->span.last; token++)
        if (c_token_is(token, "<<<") && (pragma->chevrons || !(directive->roles & CUF_LOOP)))
            error_at(token->at, "this launch configuration belongs to no loop");
        else if (c_token_is(token, "<<<"))
            pragma->chevrons =
                parse_part(parser, C_YY_START_CHEVRONS, token, c_closing(token) + 1).chevrons;
    parse_arguments(parser, pragma, directive->arguments);
    VEC_EACH (clause, directive->clauses) {
        parse_arguments(parser, pragma, clause->arguments);
        if (directive->roles & CUF_LOOP && text_equal(clause->name, "kind") &&
            clause->modifiers.count) {
            const CToken *open = pragma->tokens.items[clause->position + 1];
            pragma->kind = parse_part(parser, C_YY_START_TYPE, open + 1, c_closing(open)).type_name;
        }
    }
    directive->error = may_be_hosts ? diagnostics_restore(&diversion) : NULL;
    return pragma;
}

CStmt *c_new_directive(CParser *parser, CSpan span, CPragma *pragma, CStmt *body)
{
    const bool is_cuf = pragma->directive.roles & CUF_LOOP;
    CStmt *statement = c_new_stmt(is_cuf ? C_STMT_KERNEL_DO : C_STMT_DIRECTIVE, span, NULL, body);
    statement->pragma = pragma;
    if (body && !body->unroll)
        body->unroll = statement->unroll;
    if (!is_cuf)
        VEC_PUSH(parser->names->unit->directives, statement);
    return statement;
}
