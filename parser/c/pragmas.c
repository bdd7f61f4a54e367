// Hands pragmas to the grammar of directives, and parses their arguments as C.
#include "base/arena.h"
#include "base/text.h"
#include "parser/c/c_grammar.tab.h"
#include "parser/directives/selectors.h"

static bool mentions_target(const CPragma *pragma)
{
    for (const CToken *token = pragma->span.first; token < pragma->span.last; token++)
        if (c_token_is(token, "target"))
            return true;
    return false;
}

// The last token of the statement that starts here. It need not be valid.
static const CToken *end_of_statement(const CToken *token)
{
    for (int open_ifs = 0, open_dos = 0; token->kind != C_TOKEN_END; token++) {
        if (token->kind == C_TOKEN_PRAGMA)
            while (token->kind != C_TOKEN_PRAGMA_END && token[1].kind != C_TOKEN_END)
                token++;
        open_ifs += c_token_is(token, "if");
        open_dos += c_token_is(token, "do");
        const bool ends =
            c_token_is(token, ";") || (c_token_is(token, "{") && !c_token_is(token - 1, "="));
        if (c_nesting_change(token) > 0)
            token = c_closing(token);
        if (token->kind == C_TOKEN_END)
            break;
        if (!ends)
            continue;
        if (open_ifs && c_token_is(token + 1, "else"))
            open_ifs--;
        else if (open_dos && c_token_is(token + 1, "while"))
            open_dos--;
        else
            break;
    }
    return token;
}

// The constructs of OpenMP round a token, from the pragmas before it.
static SelectorContext context_of(const CUnit *unit, const CToken *token)
{
    SelectorContext context = {0};
    VEC_EACH (outer, unit->pragmas)
        if (c_pragma_token(*outer) == C_YY_CONSTRUCT_PRAGMA &&
            end_of_statement((*outer)->span.first) > token)
            context.enclosing |= (*outer)->directive.leaves;
    return context;
}

// Keeps only the tokens of the directive that it stands for. One that cannot be judged, and cannot
// matter to the device, is left to the host compiler.
static void resolve_metadirective(const CUnit *unit, CPragma *pragma, DirectiveTokenList *words)
{
    const SelectorContext context = context_of(unit, pragma->span.first);
    const ChosenDirective chosen = choose_directive(*words, context);
    if (chosen.unknown && (context.enclosing & LEAF_TARGET || mentions_target(pragma)))
        error_at(pragma->span.first->at,
                 "'%s' is not supported in a metadirective, which must choose at compile time",
                 chosen.unknown);
    pragma->is_chosen = true;
    words->items += chosen.first;
    words->count = chosen.end - chosen.first;
    pragma->tokens.items += chosen.first;
    pragma->tokens.count = words->count + 1;
}

// `ordered` has no statement of its own when it has a dependence.
static bool is_only_for_host(const Directive *directive)
{
    if (!directive->is_openmp || is_for_target(directive))
        return false;
    return !directive->roles || directive->roles & ACC_END ||
           (directive->leaves & LEAF_ORDERED && directive->clauses.count);
}

static CPragma *read_pragma(const CUnit *unit, const CToken *first)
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
    if (c_token_is(first, "#pragma omp") && c_token_is(first + 1, "metadirective"))
        resolve_metadirective(unit, pragma, &words);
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
        CPragma *pragma = read_pragma(names->unit, token);
        if (pragma->directive.is_openmp && c_token_is(token + 1, "begin") &&
            (c_token_is(token + 2, "metadirective")
                 ? mentions_target(pragma)
                 : c_token_is(token + 2, "declare") && c_token_is(token + 3, "variant")))
            error_at(token->at, "the OpenMP directive 'begin %s' is not supported",
                     c_token_is(token + 2, "declare") ? "declare variant" : "metadirective");
        names->unit->requires_unified_memory |= requires_unified_memory(&pragma->directive);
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
    const DirectiveArgument *declared =
        directive->roles == OMP_MAPPER && directive->arguments.count == 1
            ? directive->arguments.items
            : NULL;
    if (declared && declared->end > declared->first + 1)
        pragma->kind = parse_part(parser, C_YY_START_TYPE, pragma->tokens.items[declared->first],
                                  pragma->tokens.items[declared->end - 1])
                           .type_name;
    if (directive->roles != OMP_MAPPER)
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
