// One table says where each clause may stand, what it takes and what it means.
#include "sema/directives/clauses.h"

#include "sema/fortran/expressions/expression.h"

typedef enum {
    TAKES_NOTHING,
    TAKES_ANYTHING, // whose meaning does not matter here
    TAKES_WORDS,    // which are not the program's names
    TAKES_SCALAR,
    TAKES_OPTIONAL_SCALAR,
    TAKES_QUEUES,
    TAKES_COUNT,
    TAKES_DEFAULT,
    TAKES_DATA,      // variables and sections
    TAKES_VARIABLES, // likewise, but of any size
    TAKES_REDUCTION,
} Takes;

typedef struct {
    const char *name;
    ClauseKind kind;
    unsigned roles;
    Takes takes;
    unsigned actions;
} ClauseRule;

enum {
    MAPS = ACC_COMPUTE | ACC_DATA | ACC_DECLARE,
    QUEUED = ACC_COMPUTE | ACC_DATA | ACC_ENTER | ACC_EXIT | ACC_UPDATE,
    LEVELS = ACC_LOOP | ACC_ROUTINE,
    CHOOSES_DEVICE = ACC_SET | ACC_INIT | ACC_SHUTDOWN,
    MOST_COLLAPSED = 14,
};

static const ClauseRule CLAUSES[] = {
    {"copy", CLAUSE_DATA, MAPS, TAKES_DATA, DATA_IN | DATA_OUT},
    {"copyin", CLAUSE_DATA, MAPS | ACC_ENTER, TAKES_DATA, DATA_IN},
    {"copyout", CLAUSE_DATA, MAPS | ACC_EXIT, TAKES_DATA, DATA_OUT},
    {"create", CLAUSE_DATA, MAPS | ACC_ENTER, TAKES_DATA, 0},
    {"local", CLAUSE_DATA, MAPS, TAKES_DATA, 0},
    {"device_resident", CLAUSE_DATA, ACC_DECLARE, TAKES_DATA, 0},
    {"present", CLAUSE_DATA, MAPS, TAKES_VARIABLES, DATA_PRESENT},
    {"no_create", CLAUSE_DATA, MAPS, TAKES_DATA, DATA_OPTIONAL},
    {"deviceptr", CLAUSE_DATA, MAPS, TAKES_VARIABLES, DATA_PRESENT},
    {"link", CLAUSE_DATA, ACC_DECLARE, TAKES_DATA, 0},
    {"attach", CLAUSE_DATA, ACC_COMPUTE | ACC_DATA | ACC_ENTER, TAKES_DATA, DATA_ATTACH},
    {"detach", CLAUSE_DATA, ACC_EXIT, TAKES_DATA, DATA_ATTACH},
    {"delete", CLAUSE_DATA, ACC_EXIT, TAKES_DATA, 0},
    {"device", CLAUSE_DATA, ACC_UPDATE, TAKES_DATA, DATA_IN},
    {"host", CLAUSE_DATA, ACC_UPDATE, TAKES_DATA, DATA_OUT},
    {"self", CLAUSE_DATA, ACC_UPDATE, TAKES_DATA, DATA_OUT},
    {"use_device", CLAUSE_USE_DEVICE, ACC_HOST_DATA, TAKES_VARIABLES, 0},
    {"private", CLAUSE_PRIVATE, ACC_COMPUTE | ACC_LOOP | CUF_LOOP, TAKES_DATA, 0},
    {"local", CLAUSE_PRIVATE, CONCURRENT_LOOP, TAKES_DATA, 0},
    {"firstprivate", CLAUSE_FIRST_PRIVATE, ACC_COMPUTE, TAKES_DATA, 0},
    {"local_init", CLAUSE_FIRST_PRIVATE, CONCURRENT_LOOP, TAKES_DATA, 0},
    {"shared", CLAUSE_HINT, CONCURRENT_LOOP, TAKES_ANYTHING, 0},
    {"reduction", CLAUSE_REDUCTION, ACC_COMPUTE | ACC_LOOP | CUF_LOOP, TAKES_REDUCTION, 0},
    {"reduce", CLAUSE_REDUCTION, CUF_LOOP | CONCURRENT_LOOP, TAKES_REDUCTION, 0},
    {"default", CLAUSE_DEFAULT, ACC_COMPUTE | ACC_DATA | CONCURRENT_LOOP, TAKES_DEFAULT, 0},
    {"if", CLAUSE_IF, QUEUED | ACC_HOST_DATA | ACC_WAIT | CHOOSES_DEVICE, TAKES_SCALAR, 0},
    {"device_num", CLAUSE_DEVICE_NUM, CHOOSES_DEVICE, TAKES_SCALAR, 0},
    {"default_async", CLAUSE_DEFAULT_ASYNC, ACC_SET, TAKES_SCALAR, 0},
    {"device_type", CLAUSE_DEVICE_TYPE, CHOOSES_DEVICE, TAKES_WORDS, 0},
    {"async", CLAUSE_ASYNC, QUEUED | ACC_WAIT, TAKES_OPTIONAL_SCALAR, 0},
    {"wait", CLAUSE_WAIT, QUEUED, TAKES_QUEUES, 0},
    {"finalize", CLAUSE_FINALIZE, ACC_EXIT, TAKES_NOTHING, 0},
    {"if_present", CLAUSE_IF_PRESENT, ACC_UPDATE | ACC_HOST_DATA, TAKES_NOTHING, 0},
    {"collapse", CLAUSE_COLLAPSE, ACC_LOOP, TAKES_COUNT, 0},
    {"tile", CLAUSE_TILE, ACC_LOOP, TAKES_ANYTHING, 0},
    {"independent", CLAUSE_INDEPENDENT, ACC_LOOP, TAKES_NOTHING, 0},
    {"auto", CLAUSE_AUTO, ACC_LOOP, TAKES_NOTHING, 0},
    {"seq", CLAUSE_SEQ, LEVELS, TAKES_NOTHING, 0},
    {"gang", CLAUSE_GANG, LEVELS, TAKES_ANYTHING, 0},
    {"worker", CLAUSE_WORKER, LEVELS, TAKES_ANYTHING, 0},
    {"vector", CLAUSE_VECTOR, LEVELS, TAKES_ANYTHING, 0},
    {"vector_length", CLAUSE_VECTOR_LENGTH, ACC_COMPUTE, TAKES_ANYTHING, 0},
    {"parallel", CLAUSE_HINT, ACC_LOOP, TAKES_ANYTHING, 0},
    {"unroll", CLAUSE_HINT, ACC_LOOP, TAKES_ANYTHING, 0},
    {"shortloop", CLAUSE_HINT, ACC_LOOP, TAKES_NOTHING, 0},
    {"cache", CLAUSE_HINT, ACC_LOOP, TAKES_ANYTHING, 0},
    {"num_gangs", CLAUSE_HINT, ACC_COMPUTE, TAKES_ANYTHING, 0},
    {"num_workers", CLAUSE_HINT, ACC_COMPUTE, TAKES_ANYTHING, 0},
    {"nohost", CLAUSE_HINT, ACC_ROUTINE, TAKES_NOTHING, 0},
};

// Older spellings.
static const char *const SYNONYMS[][2] = {
    {"pcopy", "copy"},       {"present_or_copy", "copy"},       {"dtype", "device_type"},
    {"pcopyin", "copyin"},   {"present_or_copyin", "copyin"},   {"pcreate", "create"},
    {"pcopyout", "copyout"}, {"present_or_copyout", "copyout"}, {"present_or_create", "create"},
};

static const char *const OPERATORS[] = {
    [REDUCE_SUM] = "+",        [REDUCE_PRODUCT] = "*",    [REDUCE_MAX] = "max",
    [REDUCE_MIN] = "min",      [REDUCE_BIT_AND] = "iand", [REDUCE_BIT_OR] = "ior",
    [REDUCE_BIT_XOR] = "ieor", [REDUCE_AND] = ".and.",    [REDUCE_OR] = ".or.",
    [REDUCE_EQV] = ".eqv.",    [REDUCE_NEQV] = ".neqv."};

// The rule for such a directive, or else one for another; NULL if the name is unknown.
static const ClauseRule *rule_for(const Clause *clause, unsigned roles)
{
    const char *name = clause->name;
    const ClauseRule *found = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(SYNONYMS); i++)
        name = text_equal(name, SYNONYMS[i][0]) ? SYNONYMS[i][1] : name;
    for (size_t i = 0; i < G_N_ELEMENTS(CLAUSES); i++)
        if (text_equal(name, CLAUSES[i].name) && (!found || CLAUSES[i].roles & roles))
            found = &CLAUSES[i];
    return found;
}

static bool has_word(const Clause *clause, const char *word)
{
    VEC_EACH (argument, clause->arguments)
        if (argument->value->kind == EXPR_NAME && text_equal(argument->value->name, word))
            return true;
    return false;
}

// ---- Checking ----

// The clauses for this device, or else for `*`, come first, since they override the general ones.
static ClauseList for_this_device(ClauseList clauses, unsigned roles)
{
    ClauseList general = {0}, named = {0}, any = {0}, others = {0}, *group = &general;
    VEC_EACH (clause, clauses) {
        const ClauseRule *rule = rule_for(clause, roles);
        if (!rule || rule->kind != CLAUSE_DEVICE_TYPE || roles & CHOOSES_DEVICE)
            VEC_PUSH(*group, *clause);
        else if (clause->arguments.count && clause->arguments.items[0].value->kind == EXPR_STAR)
            group = &any;
        else if (has_word(clause, "nvidia") || has_word(clause, "tesla") ||
                 has_word(clause, "acc_device_nvidia"))
            group = &named;
        else
            group = &others;
    }
    ClauseList chosen = named.count ? named : any;
    VEC_EACH (clause, general)
        VEC_PUSH(chosen, *clause);
    return chosen;
}

// What the clause should have in parentheses, if it has something else.
static const char *missing_arguments(const Clause *clause, Takes takes)
{
    const int count = clause->arguments.count;
    int64_t depth = 0;
    switch (takes) {
    case TAKES_NOTHING:
        return count ? "no arguments" : NULL;
    case TAKES_SCALAR:
        return count != 1 ? "one argument" : NULL;
    case TAKES_OPTIONAL_SCALAR:
        return count > 1 ? "at most one argument" : NULL;
    case TAKES_COUNT:
        if (count == 1)
            value_integer(clause->arguments.items[0].value->info, &depth);
        return depth > 0 ? NULL : "a positive constant";
    case TAKES_DEFAULT:
        return count == 1 && (has_word(clause, "none") || has_word(clause, "present"))
                   ? NULL
                   : "'none' or 'present'";
    case TAKES_REDUCTION:
        return clause->operation && count ? NULL
                                          : "an operator (+, *, max, min, iand, ior, ieor, .and., "
                                            ".or., .eqv. or .neqv.), a colon and variables";
    case TAKES_DATA:
    case TAKES_VARIABLES:
        return count ? NULL : "a list of variables";
    default:
        return NULL;
    }
}

static void check_variable(const Clause *clause, Takes takes, const Expr *item)
{
    const Value *value = item->info;
    const char *problem = NULL;
    if (item->kind < EXPR_NAME || item->kind > EXPR_COMPONENT ||
        (value && value->kind != VALUE_UNKNOWN &&
         !(clause->kind == CLAUSE_DATA ? value_is_designator : value_is_variable)(value)))
        problem = "it is not a variable";
    else if (value && value_has_vector_subscript(value))
        problem = "it has a vector subscript";
    else if (value && value->kind == VALUE_SYMBOL && value->symbol->shape == SHAPE_ASSUMED_SIZE &&
             takes == TAKES_DATA)
        problem = "its size is assumed, so its bounds must be given";
    if (problem)
        error_at(expr_location(item), "'%s' cannot stand in the clause '%s': %s", expr_text(item),
                 clause->name, problem);
}

void check_queues(ArgumentList queues)
{
    VEC_EACH (queue, queues)
        if (queue->keyword && !text_equal(queue->keyword, "queues"))
            error_at(expr_location(queue->value), "the modifier '%s' is not supported",
                     queue->keyword);
}

static bool has_known_modifier(const Clause *clause, const ClauseRule *rule)
{
    if (!clause->modifier || rule->takes == TAKES_REDUCTION || rule->takes == TAKES_ANYTHING)
        return true;
    if (rule->kind == CLAUSE_DATA)
        return text_equal(clause->modifier, "readonly") || text_equal(clause->modifier, "zero");
    return rule->takes == TAKES_COUNT && text_equal(clause->modifier, "force");
}

static void check_clause(const Stmt *stmt, unsigned roles, const Clause *clause)
{
    const ClauseRule *rule = rule_for(clause, roles);
    const char *missing = rule ? missing_arguments(clause, rule->takes) : NULL;
    const char *owner = roles & CUF_LOOP          ? "!$cuf kernel do"
                        : roles & CONCURRENT_LOOP ? "do concurrent"
                                                  : text_format("!$acc %s", stmt->acc.name);
    Location at = span_location(stmt, clause->span);
    if (!rule && stmt->kind == STMT_ACC)
        error_at(at, "the OpenACC clause '%s' is not supported", clause->name);
    else if (!rule || !(rule->roles & roles))
        error_at(at, "'%s' takes no clause '%s'", owner, clause->name);
    else if (missing)
        error_at(at, "the clause '%s' takes %s", clause->name, missing);
    else if (!has_known_modifier(clause, rule))
        error_at(at, "the modifier '%s' is not supported", clause->modifier);
    else if (rule->takes == TAKES_QUEUES)
        check_queues(clause->arguments);
    else if (rule->takes >= TAKES_DATA)
        VEC_EACH (argument, clause->arguments)
            check_variable(clause, rule->takes, argument->value);
}

void analyse_clauses(const Context *context, ClauseList *clauses, unsigned roles)
{
    *clauses = for_this_device(*clauses, roles);
    VEC_EACH (clause, *clauses) {
        const ClauseRule *rule = rule_for(clause, roles);
        const char *modifier = clause->modifier;
        if (rule) {
            clause->kind = rule->kind;
            clause->actions = rule->actions | (text_equal(modifier, "zero") ? DATA_ZERO : 0);
        }
        for (ReductionKind kind = REDUCE_SUM; kind <= REDUCE_NEQV; kind++)
            if (text_equal(text_equal(modifier, "-") ? "+" : modifier, OPERATORS[kind]))
                clause->operation = kind;
        bool has_names = rule && rule->takes != TAKES_WORDS && rule->takes != TAKES_DEFAULT;
        for (int k = 0; has_names && k < clause->arguments.count; k++) {
            Expr *expr = clause->arguments.items[k].value;
            if (expr->kind == EXPR_NAME && expr->name[0] == '/')
                expr->info = value_unknown(expr_location(expr));
            else
                analyse_parts(context, expr, NULL);
        }
        if (!context->scope->unit->interface)
            check_clause(context->stmt, roles, clause);
    }
}

// ---- Questions ----

unsigned acc_roles(const Stmt *stmt)
{
    return stmt && stmt->kind == STMT_ACC ? stmt->acc.roles : 0;
}

ClauseList clauses_of(const Stmt *stmt)
{
    StmtKind kind = stmt ? stmt->kind : STMT_CONTINUE;
    return kind == STMT_ACC          ? stmt->acc.clauses
           : kind == STMT_KERNEL_DO  ? stmt->kernel_do->clauses
           : kind == STMT_CONCURRENT ? stmt->loop->locality
                                     : (ClauseList){0};
}

const Clause *find_clause(const Stmt *stmt, ClauseKind kind)
{
    ClauseList clauses = clauses_of(stmt);
    VEC_EACH (clause, clauses)
        if (clause->kind == kind)
            return clause;
    return NULL;
}

ValueList clause_variables(const Stmt *stmt, ClauseKind kind)
{
    ClauseList clauses = clauses_of(stmt);
    ValueList variables = {0};
    VEC_EACH (clause, clauses)
        for (int k = 0; clause->kind == kind && k < clause->arguments.count; k++) {
            Value *value = clause->arguments.items[k].value->info;
            if (value && value_is_variable(value))
                VEC_PUSH(variables,
                         value->kind == VALUE_ELEMENT && value->rank ? value->base : value);
        }
    return variables;
}

bool clause_names(const Stmt *stmt, ClauseKind kind, const Symbol *variable)
{
    ClauseList clauses = clauses_of(stmt);
    VEC_EACH (clause, clauses)
        for (int k = 0; clause->kind == kind && k < clause->arguments.count; k++) {
            const Value *value = clause->arguments.items[k].value->info;
            if (value && value_root(value) == variable)
                return true;
        }
    return false;
}

bool defaults_to_present(const Stmt *directive)
{
    while (directive && !(acc_roles(directive) && find_clause(directive, CLAUSE_DEFAULT)))
        directive = directive->parent;
    return directive && has_word(find_clause(directive, CLAUSE_DEFAULT), "present");
}

bool in_visible_data_clause(const Stmt *directive, const Symbol *variable)
{
    while (directive && !clause_names(directive, CLAUSE_DATA, variable))
        directive = directive->parent;
    return directive || variable->acc_declared;
}

int collapse_count(const Stmt *directive)
{
    const Clause *collapse = find_clause(directive, CLAUSE_COLLAPSE);
    const Clause *tile = find_clause(directive, CLAUSE_TILE);
    int64_t count = tile ? tile->arguments.count : 1;
    if (collapse)
        value_integer(collapse->arguments.items[0].value->info, &count);
    return (int)MIN(count, MOST_COLLAPSED);
}
