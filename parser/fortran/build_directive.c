// Builds the trees of chevrons and directives.
#include "base/arena.h"
#include "base/text.h"
#include "parser/fortran/build.h"

#include <string.h>

// A name comes before the shorter ones that it starts with.
static const struct {
    const char *name;
    unsigned roles;
} ACC_DIRECTIVES[] = {
    {"atomic capture", ACC_ATOMIC | ACC_CAPTURE},
    {"atomic read", ACC_ATOMIC | ACC_READ},
    {"atomic update", ACC_ATOMIC},
    {"atomic write", ACC_ATOMIC},
    {"atomic", ACC_ATOMIC},
    {"cache", ACC_CACHE},
    {"data region", ACC_DATA},
    {"data", ACC_DATA},
    {"declare", ACC_DECLARE},
    {"do", ACC_LOOP},
    {"enter data", ACC_ENTER},
    {"exit data", ACC_EXIT},
    {"host_data", ACC_HOST_DATA},
    {"init", ACC_INIT},
    {"kernels do", ACC_KERNELS | ACC_LOOP},
    {"kernels loop", ACC_KERNELS | ACC_LOOP},
    {"kernels", ACC_KERNELS},
    {"loop", ACC_LOOP},
    {"parallel do", ACC_PARALLEL | ACC_LOOP},
    {"parallel loop", ACC_PARALLEL | ACC_LOOP},
    {"parallel", ACC_PARALLEL},
    {"region do", ACC_KERNELS | ACC_LOOP},
    {"region loop", ACC_KERNELS | ACC_LOOP},
    {"region", ACC_KERNELS},
    {"routine", ACC_ROUTINE},
    {"serial loop", ACC_SERIAL | ACC_LOOP},
    {"serial", ACC_SERIAL},
    {"set", ACC_SET},
    {"shutdown", ACC_SHUTDOWN},
    {"update", ACC_UPDATE},
    {"wait", ACC_WAIT},
};

static const char *const SCRATCH_PLACES[] = {"fixed", "shared", "pool", NULL};

Chevrons *make_chevrons(Parser *parser, ArgumentList arguments, Span span)
{
    Chevrons *chevrons = NEW(Chevrons);
    Expr **slots[] = {&chevrons->grid, &chevrons->block, &chevrons->bytes, &chevrons->stream};
    chevrons->span = span;
    parser->has_cuda_syntax = true;
    for (int i = 0; i < arguments.count && i < (int)G_N_ELEMENTS(slots); i++) {
        const Argument *argument = &arguments.items[i];
        bool is_stream = i >= 2 && text_equal(argument->keyword, "stream");
        Expr **slot = is_stream ? &chevrons->stream : slots[i];
        if (*slot || (argument->keyword && !is_stream))
            reject(parser, argument->span, "expected <<<grid, block, bytes, stream>>>");
        *slot = argument->value;
    }
    if (arguments.count < 2 || arguments.count > (int)G_N_ELEMENTS(slots)) {
        reject(parser, span, "a launch takes two to four values: <<<grid, block, bytes, stream>>>");
        chevrons->block = chevrons->grid;
    }
    return chevrons;
}

Chevrons *make_loop_chevrons(Parser *parser, ArgumentList arguments, Span span)
{
    if (arguments.count == 1 && !arguments.items[0].value)
        return NULL;
    for (int i = 0; i < MIN(arguments.count, 2); i++)
        if (!arguments.items[i].value)
            arguments.items[i].value = new_expr(parser, EXPR_STAR, span);
    return make_chevrons(parser, arguments, span);
}

// `(16, 8)` was taken for a complex constant.
static Expr *launch_size(Parser *parser, Expr *size)
{
    if (size->kind != EXPR_COMPLEX)
        return claim(parser, size, EXPR_LIST);
    Expr *list = new_expr(parser, EXPR_LIST, size->span);
    list->depth = size->depth;
    VEC_PUSH(list->array.items, size->operation.left);
    VEC_PUSH(list->array.items, size->operation.right);
    return list;
}

Clause with_modifier(Clause clause)
{
    static const char *const WITH_KEYWORDS[] = {"gang", "worker", "vector", "wait", NULL};
    VEC_EACH (argument, clause.arguments) {
        const Expr *pair = argument->value;
        if (pair->kind != EXPR_RANGE || !pair->range.lower ||
            pair->range.lower->kind != EXPR_NAME || !pair->range.upper || pair->range.stride)
            continue;
        const char *word = pair->range.lower->name;
        if (g_strv_contains(WITH_KEYWORDS, clause.name))
            argument->keyword = word;
        else if (argument == clause.arguments.items)
            clause.modifier = word;
        else
            continue;
        argument->value = pair->range.upper;
    }
    return clause;
}

Stmt *make_kernel_do(Parser *parser, Expr *depth, const Chevrons *chevrons, ClauseList clauses)
{
    Stmt *stmt = new_stmt(parser, STMT_KERNEL_DO);
    KernelDo *directive = stmt->kernel_do = NEW(KernelDo);
    *directive = (KernelDo){.depth = depth, .clauses = clauses};
    if (chevrons) {
        directive->chevrons = *chevrons;
        directive->chevrons.block = launch_size(parser, chevrons->block);
        directive->chevrons.grid = launch_size(parser, chevrons->grid);
    }
    parser->has_cuda_syntax = true;
    return stmt;
}

Stmt *make_scratch(Parser *parser, ClauseList clauses)
{
    Stmt *stmt = new_stmt(parser, STMT_SCRATCH);
    if (clauses.count && text_equal(clauses.items[0].name, "scratch"))
        stmt->scratch.arrays = names_of(parser, clauses.items[0].arguments);
    if (!stmt->scratch.arrays.count)
        reject(parser, (Span){0}, "expected '!cufc$ scratch(arrays)'");
    ScratchDirective *scratch = &stmt->scratch;
    for (int i = 1; i < clauses.count; i++) {
        const Clause *clause = &clauses.items[i];
        ExprList values = positional(parser, clause->arguments);
        if (values.count == 1 && text_equal(clause->name, "max") && !scratch->max) {
            scratch->max = values.items[0];
        } else if (values.count == 1 && text_equal(clause->name, "place") && !scratch->place.name) {
            scratch->place = name_of(parser, values.items[0]);
            if (!g_strv_contains(SCRATCH_PLACES, scratch->place.name))
                reject(parser, scratch->place.span,
                       "expected the place 'fixed', 'shared' or 'pool'");
        } else {
            reject(parser, clause->span, "expected 'max(elements)' or 'place(where)', each once");
        }
    }
    return stmt;
}

// The result never enters the tree: it lends its settings to the next loop.
Stmt *make_unroll(Parser *parser, Span keyword, Expr *count)
{
    Stmt *stmt = make_loop(parser, STMT_DO);
    stmt->loop->unroll = true;
    stmt->loop->unroll_count = count;
    if (strstr(word_at(parser, keyword), "nounroll")) {
        stmt->loop->unroll_count = new_expr(parser, EXPR_INTEGER, keyword);
        stmt->loop->unroll_count->literal.text = "1";
        stmt->loop->unroll_count->literal.length = 1;
    }
    return stmt;
}

// How many of the first words spell `name`, whose blanks are optional; 0 if they do not.
static int words_spelling(ClauseList words, const char *name)
{
    for (int i = 0; i < words.count; i++) {
        for (const char *letter = words.items[i].name; *letter; letter++) {
            name += *name == ' ';
            if (*name++ != *letter)
                return 0;
        }
        if (!*name)
            return i + 1;
    }
    return 0;
}

Stmt *make_acc(Parser *parser, ClauseList words)
{
    Stmt *stmt = new_stmt(parser, STMT_ACC);
    parser->has_cuda_syntax = true;
    if (!words.count) {
        reject(parser, (Span){0}, "expected the name of an OpenACC directive");
        return stmt;
    }
    stmt->acc.name = words.items[0].name; // an unknown directive is named by its first word
    const char *prefix = g_str_has_prefix(stmt->acc.name, "end") ? "end " : "";
    int count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(ACC_DIRECTIVES) && !count; i++) {
        g_autofree char *name = g_strconcat(prefix, ACC_DIRECTIVES[i].name, NULL);
        count = words_spelling(words, name);
        if (count) {
            stmt->acc.name = intern(name);
            stmt->acc.roles = *prefix ? ACC_END : ACC_DIRECTIVES[i].roles;
        }
    }
    count = MAX(count, 1);
    stmt->acc.arguments = words.items[count - 1].arguments;
    stmt->acc.clauses = (ClauseList){words.items + count, words.count - count, 0};
    return stmt;
}
