// Tells a directive's name from its clauses, and gives it the roles that the name stands for.
#include "base/text.h"
#include "parser/directives/directive.h"

#include <string.h>

typedef struct {
    const char *name;
    unsigned roles, leaves;
} Name;

// In each table, a name comes before the shorter ones that it starts with.
static const Name CUF_NAMES[] = {
    {"device", CUF_DEVICE, 0},
    {"kernel do", CUF_LOOP, 0},
    {"scratch", CUF_SCRATCH, 0},
    {0},
};

static const Name ACC_NAMES[] = {
    {"atomic", ACC_ATOMIC, 0},
    {"cache", ACC_CACHE, 0},
    {"data region", ACC_DATA, 0},
    {"data", ACC_DATA, 0},
    {"declare", ACC_DECLARE, 0},
    {"do", ACC_LOOP, 0},
    {"enter data", ACC_ENTER, 0},
    {"exit data", ACC_EXIT, 0},
    {"host_data", ACC_HOST_DATA, 0},
    {"init", ACC_INIT, 0},
    {"kernels do", ACC_KERNELS | ACC_LOOP, 0},
    {"kernels loop", ACC_KERNELS | ACC_LOOP, 0},
    {"kernels", ACC_KERNELS, 0},
    {"loop", ACC_LOOP, 0},
    {"parallel do", ACC_PARALLEL | ACC_LOOP, 0},
    {"parallel loop", ACC_PARALLEL | ACC_LOOP, 0},
    {"parallel", ACC_PARALLEL, 0},
    {"region do", ACC_KERNELS | ACC_LOOP, 0},
    {"region loop", ACC_KERNELS | ACC_LOOP, 0},
    {"region", ACC_KERNELS, 0},
    {"routine", ACC_ROUTINE, 0},
    {"serial loop", ACC_SERIAL | ACC_LOOP, 0},
    {"serial", ACC_SERIAL, 0},
    {"set", ACC_SET, 0},
    {"shutdown", ACC_SHUTDOWN, 0},
    {"update", ACC_UPDATE, 0},
    {"wait", ACC_WAIT, 0},
    {0},
};

static const Name OMP_NAMES[] = {
    {"atomic", ACC_ATOMIC, LEAF_ATOMIC},
    {"barrier", OMP_BARRIER, LEAF_BARRIER},
    {"begin declare target", ACC_ROUTINE, LEAF_DECLARE},
    {"begin metadirective", 0, LEAF_DECLARE},
    {"critical", OMP_BLOCK, LEAF_CRITICAL},
    {"declare mapper", OMP_MAPPER, LEAF_MAPPER},
    {"declare target", ACC_ROUTINE, LEAF_DECLARE},
    {"declare variant", 0, 0},
    {"flush", OMP_BARRIER, LEAF_BARRIER},
    {"metadirective", 0, LEAF_DECLARE},
    {"ordered", OMP_BLOCK, LEAF_ORDERED},
    {"requires", OMP_REQUIRES, LEAF_REQUIRES},
    {"scope", OMP_BLOCK, LEAF_SINGLE},
    {"section", OMP_BARRIER, LEAF_SECTION},
    {"single", OMP_BLOCK, LEAF_SINGLE},
    {"target data", ACC_DATA, LEAF_DATA},
    {"target enter data", ACC_ENTER, LEAF_ENTER},
    {"target exit data", ACC_EXIT, LEAF_EXIT},
    {"target update", ACC_UPDATE, LEAF_UPDATE},
    {"taskgroup", OMP_BLOCK, LEAF_SINGLE},
    {"taskwait", OMP_BARRIER, LEAF_BARRIER},
    {"taskyield", OMP_BARRIER, LEAF_BARRIER},
    {"task", OMP_BLOCK, LEAF_TASK},
    {0},
};

// OpenMP's other names are made of these, in this order.
static const Name OMP_LEAVES[] = {
    {"target", ACC_PARALLEL, LEAF_TARGET},
    {"teams", 0, LEAF_TEAMS},
    {"distribute", ACC_LOOP, LEAF_DISTRIBUTE},
    {"parallel", 0, LEAF_PARALLEL},
    {"masked", 0, LEAF_MASKED},
    {"master", 0, LEAF_MASKED},
    {"taskloop", ACC_LOOP, LEAF_TASKLOOP},
    {"do", ACC_LOOP, LEAF_FOR},
    {"for", ACC_LOOP, LEAF_FOR},
    {"loop", ACC_LOOP, LEAF_LOOP},
    {"sections", 0, LEAF_SECTIONS},
    {"workshare", 0, LEAF_WORKSHARE},
    {"simd", ACC_LOOP, LEAF_SIMD},
    {0},
};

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

// Each returns how many words the name takes, or 0.
static int take_name(Directive *directive, const char *start, const Name *table)
{
    for (const Name *row = table; row->name; row++) {
        g_autofree char *name = g_strconcat(start, row->name, NULL);
        const int count = words_spelling(directive->clauses, name);
        if (count) {
            // `parallel do` is an older `parallel loop`.
            const bool is_old = table == ACC_NAMES && g_str_has_suffix(name, "do");
            directive->name =
                is_old ? text_format("%.*sloop", (int)strlen(name) - 2, name) : intern(name);
            directive->roles = row->roles;
            directive->leaves = row->leaves;
            return count;
        }
    }
    return 0;
}

static int take_leaves(Directive *directive, const char *start)
{
    g_autoptr(GString) letters = g_string_new(NULL), name = g_string_new(start);
    VEC_EACH (word, directive->clauses)
        g_string_append(letters, word->name);
    const char *rest = letters->str + (*start ? strlen("end") : 0);
    unsigned roles = 0, leaves = 0;
    int count = 0;
    for (const Name *leaf = OMP_LEAVES; leaf->name; leaf++) {
        if (!g_str_has_prefix(rest, leaf->name))
            continue;
        rest += strlen(leaf->name);
        g_string_append_printf(name, "%s%s", leaves ? " " : "", leaf->name);
        roles |= leaf->roles;
        leaves |= leaf->leaves;
        if (words_spelling(directive->clauses, name->str)) {
            count = words_spelling(directive->clauses, name->str);
            directive->name = intern(name->str);
            directive->roles = roles ? roles : OMP_BLOCK;
            directive->leaves = leaves;
        }
    }
    return count;
}

// The kind of an atomic directive is written among its clauses, and `declare target(x)` is short
// for a clause.
static void complete_roles(Directive *directive, Location at)
{
    ClauseList kept = {0};
    if (directive->leaves == LEAF_DECLARE && directive->arguments.count) {
        VEC_PUSH(kept, (Clause){"enter", .arguments = directive->arguments, .at = at});
        directive->arguments = (DirectiveArgumentList){0};
        directive->roles |= ACC_DECLARE;
    }
    VEC_EACH (clause, directive->clauses) {
        static const char *const FORMS[] = {"capture", "read", "update", "write", NULL};
        if (directive->roles & ACC_ATOMIC && g_strv_contains(FORMS, clause->name)) {
            directive->name = text_format("%s %s", directive->name, clause->name);
            directive->roles |= text_equal(clause->name, "capture") ? ACC_CAPTURE
                                : text_equal(clause->name, "read")  ? ACC_READ
                                                                    : 0;
            continue;
        }
        if (directive->leaves == LEAF_DECLARE && clause->arguments.count)
            directive->roles |= ACC_DECLARE;
        VEC_PUSH(kept, *clause);
    }
    directive->clauses = kept;
}

Directive parse_directive(DirectiveTokenList tokens, Sentinel sentinel, bool is_fortran)
{
    static const char *const PREFIXES[][2] = {[SENTINEL_CUF] = {"#pragma cuf", "!cufc$"},
                                              [SENTINEL_ACC] = {"#pragma acc", "!$acc"},
                                              [SENTINEL_OMP] = {"#pragma omp", "!$omp"}};
    static const Name *const TABLES[] = {
        [SENTINEL_CUF] = CUF_NAMES, [SENTINEL_ACC] = ACC_NAMES, [SENTINEL_OMP] = OMP_NAMES};
    Directive directive = parse_clauses(tokens);
    const ClauseList words = directive.clauses;
    directive.prefix = PREFIXES[sentinel][is_fortran];
    directive.is_openmp = sentinel == SENTINEL_OMP;
    directive.is_fortran = is_fortran;
    directive.name = tokens.count ? tokens.items[0].text : ""; // if it is unknown
    if (!words.count) {
        directive.error = directive.error ? directive.error : "expected the name of a directive";
        return directive;
    }
    const char *start = g_str_has_prefix(words.items[0].name, "end") ? "end " : "";
    int count = take_name(&directive, start, TABLES[sentinel]);
    if (!count && directive.is_openmp)
        count = take_leaves(&directive, start);
    count = MAX(count, 1);
    directive.arguments = words.items[count - 1].arguments;
    directive.clauses = (ClauseList){words.items + count, words.count - count, words.count - count};
    if (is_fortran && directive.roles == OMP_MAPPER)
        directive.roles = 0;
    if (directive.roles && *start)
        directive.roles = ACC_END;
    else if (directive.roles)
        complete_roles(&directive, tokens.items[0].at);
    return directive;
}

bool is_for_target(const Directive *directive)
{
    return directive->leaves & (LEAF_TARGET | LEAF_DATA | LEAF_ENTER | LEAF_EXIT | LEAF_UPDATE |
                                LEAF_DECLARE | LEAF_REQUIRES | LEAF_MAPPER) ||
           (!directive->roles && text_equal(directive->name, "target"));
}

bool requires_unified_memory(const Directive *directive)
{
    VEC_EACH (clause, directive->clauses)
        if (directive->roles == OMP_REQUIRES && text_equal(clause->name, "unified_shared_memory"))
            return true;
    return false;
}

const char *directive_text(const Directive *directive)
{
    return text_format("%s %s", directive->prefix, directive->name);
}
