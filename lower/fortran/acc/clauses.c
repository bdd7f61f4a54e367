// The tables of OpenACC directives and clauses.
#include "lower/fortran/acc/clauses.h"

#include "base/text.h"
#include "lower/fortran/acc/access.h"

static const struct {
    const char *name;
    unsigned roles;
} DIRECTIVES[] = {
    {"parallel", ACC_PARALLEL},
    {"parallel loop", ACC_PARALLEL | ACC_FOR_LOOP},
    {"parallel do", ACC_PARALLEL | ACC_FOR_LOOP},
    {"kernels", ACC_KERNELS},
    {"kernels loop", ACC_KERNELS | ACC_FOR_LOOP},
    {"kernels do", ACC_KERNELS | ACC_FOR_LOOP},
    {"region", ACC_KERNELS},
    {"region loop", ACC_KERNELS | ACC_FOR_LOOP},
    {"region do", ACC_KERNELS | ACC_FOR_LOOP},
    {"serial", ACC_SERIAL},
    {"serial loop", ACC_SERIAL | ACC_FOR_LOOP},
    {"loop", ACC_FOR_LOOP},
    {"do", ACC_FOR_LOOP},
    {"data", ACC_DATA},
    {"data region", ACC_DATA},
    {"enter data", ACC_ENTER},
    {"exit data", ACC_EXIT},
    {"declare", ACC_DECLARE},
    {"update", ACC_UPDATE},
    {"host_data", ACC_HOST_DATA},
    {"routine", ACC_ROUTINE},
    {"atomic", ACC_ATOMIC},
    {"atomic capture", ACC_ATOMIC},
    {"atomic read", ACC_ATOMIC},
    {"atomic update", ACC_ATOMIC},
    {"atomic write", ACC_ATOMIC},
    {"wait", ACC_WAIT},
    {"cache", ACC_CACHE},
    {"set", ACC_SET},
    {"init", ACC_INIT},
    {"shutdown", ACC_SHUTDOWN},
};

typedef enum {
    TAKES_NOTHING,
    TAKES_ANYTHING, // a hint, whose arguments are ignored
    TAKES_SCALAR,
    TAKES_OPTIONAL_SCALAR,
    TAKES_SCALARS,
    TAKES_COUNT,
    TAKES_DEFAULT,
    TAKES_DATA,      // variables and sections
    TAKES_VARIABLES, // likewise, but of any size
    TAKES_REDUCTION,
} Takes;

typedef struct {
    const char *name;
    unsigned roles;
    Takes takes;
    unsigned actions;
} ClauseRule;

enum {
    MAPS = ACC_COMPUTE | ACC_DATA | ACC_DECLARE,
    QUEUED = ACC_COMPUTE | ACC_DATA | ACC_ENTER | ACC_EXIT | ACC_UPDATE,
    LEVELS = ACC_FOR_LOOP | ACC_ROUTINE,
    CHOOSES_DEVICE = ACC_SET | ACC_INIT | ACC_SHUTDOWN,
};

#define DATA(name, roles, actions)                                                                 \
    {                                                                                              \
        name, roles, TAKES_DATA, DATA_LISTED | (actions)                                           \
    }
// With the older spellings, which now mean the same.
#define DATA_OR_PRESENT(name, roles, actions)                                                      \
    DATA(name, roles, actions), DATA("p" name, roles, actions),                                    \
        DATA("present_or_" name, roles, actions)

static const ClauseRule CLAUSES[] = {
    DATA_OR_PRESENT("copy", MAPS, DATA_IN | DATA_OUT),
    DATA_OR_PRESENT("copyin", MAPS | ACC_ENTER, DATA_IN),
    DATA_OR_PRESENT("copyout", MAPS | ACC_EXIT, DATA_OUT),
    DATA_OR_PRESENT("create", MAPS | ACC_ENTER, 0),
    DATA("local", MAPS, 0),
    DATA("device_resident", ACC_DECLARE, 0),
    DATA("present", MAPS, DATA_PRESENT),
    DATA("no_create", MAPS, DATA_OPTIONAL),
    DATA("deviceptr", MAPS, DATA_PRESENT),
    DATA("link", ACC_DECLARE, 0),
    DATA("attach", ACC_COMPUTE | ACC_DATA | ACC_ENTER, DATA_ATTACH),
    DATA("detach", ACC_EXIT, DATA_ATTACH),
    DATA("delete", ACC_EXIT, 0),
    DATA("device", ACC_UPDATE, DATA_IN),
    DATA("host", ACC_UPDATE, DATA_OUT),
    DATA("self", ACC_UPDATE, DATA_OUT),
    {"use_device", ACC_HOST_DATA, TAKES_VARIABLES, 0},
    {"private", ACC_COMPUTE | ACC_FOR_LOOP, TAKES_DATA, 0},
    {"firstprivate", ACC_COMPUTE, TAKES_DATA, 0},
    {"reduction", ACC_COMPUTE | ACC_FOR_LOOP, TAKES_REDUCTION, 0},
    {"default", ACC_COMPUTE | ACC_DATA, TAKES_DEFAULT, 0},
    {"if", QUEUED | ACC_HOST_DATA | ACC_WAIT | CHOOSES_DEVICE, TAKES_SCALAR, 0},
    {"device_num", CHOOSES_DEVICE, TAKES_SCALAR, 0},
    {"default_async", ACC_SET, TAKES_SCALAR, 0},
    {"device_type", CHOOSES_DEVICE, TAKES_ANYTHING, 0},
    {"async", QUEUED | ACC_WAIT, TAKES_OPTIONAL_SCALAR, 0},
    {"wait", QUEUED, TAKES_SCALARS, 0},
    {"finalize", ACC_EXIT, TAKES_NOTHING, 0},
    {"if_present", ACC_UPDATE | ACC_HOST_DATA, TAKES_NOTHING, 0},
    {"collapse", ACC_FOR_LOOP, TAKES_COUNT, 0},
    {"independent", ACC_FOR_LOOP, TAKES_NOTHING, 0},
    {"auto", ACC_FOR_LOOP, TAKES_NOTHING, 0},
    {"seq", LEVELS, TAKES_NOTHING, 0},
    {"gang", LEVELS, TAKES_ANYTHING, 0},
    {"worker", LEVELS, TAKES_ANYTHING, 0},
    {"vector", LEVELS, TAKES_ANYTHING, 0},
    {"parallel", ACC_FOR_LOOP, TAKES_ANYTHING, 0},
    {"tile", ACC_FOR_LOOP, TAKES_ANYTHING, 0},
    {"unroll", ACC_FOR_LOOP, TAKES_ANYTHING, 0},
    {"shortloop", ACC_FOR_LOOP, TAKES_NOTHING, 0},
    {"cache", ACC_FOR_LOOP, TAKES_ANYTHING, 0},
    {"num_gangs", ACC_COMPUTE, TAKES_ANYTHING, 0},
    {"num_workers", ACC_COMPUTE, TAKES_ANYTHING, 0},
    {"vector_length", ACC_COMPUTE, TAKES_ANYTHING, 0},
    {"nohost", ACC_ROUTINE, TAKES_NOTHING, 0},
};

unsigned acc_roles(const Stmt *stmt)
{
    for (size_t i = 0; stmt && stmt->kind == STMT_ACC && i < G_N_ELEMENTS(DIRECTIVES); i++)
        if (text_equal(stmt->acc.name, DIRECTIVES[i].name))
            return DIRECTIVES[i].roles;
    return 0;
}

static const ClauseRule *rule_for(const Clause *clause)
{
    for (size_t i = 0; i < G_N_ELEMENTS(CLAUSES); i++)
        if (text_equal(clause->name, CLAUSES[i].name))
            return &CLAUSES[i];
    return NULL;
}

unsigned clause_actions(const Clause *clause)
{
    const ClauseRule *rule = rule_for(clause);
    const unsigned actions = rule ? rule->actions : 0;
    return actions && text_equal(clause->modifier, "zero") ? actions | DATA_ZERO : actions;
}

IrReduction clause_operation(const Clause *clause)
{
    return text_equal(clause->modifier, "-") ? IR_REDUCE_SUM : reduction_named(clause->modifier);
}

const Clause *find_clause(const Stmt *directive, const char *name)
{
    if (directive)
        VEC_EACH (clause, directive->acc.clauses)
            if (text_equal(clause->name, name))
                return clause;
    return NULL;
}

void add_clause_variables(ValueList *list, const Stmt *directive, const char *name)
{
    VEC_EACH (clause, directive->acc.clauses) {
        if (!text_equal(clause->name, name))
            continue;
        VEC_EACH (argument, clause->arguments) {
            Value *variable = argument->value->info;
            if (variable && variable->kind == VALUE_ELEMENT && variable->rank)
                variable = variable->base;
            if (variable && value_is_variable(variable) && !list_has_value(*list, variable))
                VEC_PUSH(*list, variable);
        }
    }
}

bool needs_own_storage(const Value *variable)
{
    return variable->rank || variable->type.class == TYPE_DERIVED ||
           value_has(variable, ATTR_POINTER);
}

void add_private_variables(ValueList *list, const Stmt *directive)
{
    add_clause_variables(list, directive, "private");
    add_clause_variables(list, directive, "firstprivate");
}

static bool is_word(const Clause *clause, const char *word)
{
    const Expr *first = clause->arguments.count == 1 ? clause->arguments.items[0].value : NULL;
    return first && first->kind == EXPR_NAME && text_equal(first->name, word);
}

bool has_default(const Stmt *directive, const char *word)
{
    for (; directive; directive = directive->parent)
        if (acc_roles(directive) && find_clause(directive, "default"))
            return is_word(find_clause(directive, "default"), word);
    return false;
}

static bool names_variable(const Clause *clause, const Symbol *variable)
{
    VEC_EACH (argument, clause->arguments)
        if (argument->value->info && value_root(argument->value->info) == variable)
            return true;
    return false;
}

bool in_visible_data_clause(const Stmt *directive, const Symbol *variable)
{
    for (; directive; directive = directive->parent) {
        if (!acc_roles(directive))
            continue;
        VEC_EACH (clause, directive->acc.clauses)
            if (clause_actions(clause) && names_variable(clause, variable))
                return true;
    }
    return variable->acc_declared;
}

static void check_variable(const Clause *clause, Takes takes, const Expr *item)
{
    const Value *value = item->info;
    const char *problem = NULL;
    if (item->kind < EXPR_NAME || item->kind > EXPR_COMPONENT ||
        (value && value->kind != VALUE_UNKNOWN && !value_is_designator(value)))
        problem = "it is not a variable";
    else if (value && value_has_vector_subscript(value))
        problem = "it has a vector subscript";
    else if (value && value->kind == VALUE_SYMBOL && value->symbol->shape == SHAPE_ASSUMED_SIZE &&
             takes == TAKES_DATA && !(clause_actions(clause) & DATA_PRESENT))
        problem = "its size is assumed, so its bounds must be given";
    if (problem)
        error_at(expr_location(item), "'%s' cannot stand in the clause '%s': %s", expr_text(item),
                 clause->name, problem);
}

// What the clause should have in parentheses, if it has something else.
static const char *missing_arguments(const Clause *clause, Takes takes)
{
    const int count = clause->arguments.count;
    int64_t depth;
    switch (takes) {
    case TAKES_NOTHING:
        return count ? "no arguments" : NULL;
    case TAKES_SCALAR:
        return count != 1 ? "one argument" : NULL;
    case TAKES_OPTIONAL_SCALAR:
        return count > 1 ? "at most one argument" : NULL;
    case TAKES_COUNT:
        return count == 1 && value_integer(clause->arguments.items[0].value->info, &depth) &&
                       depth > 0
                   ? NULL
                   : "a positive constant";
    case TAKES_DEFAULT:
        return is_word(clause, "none") || is_word(clause, "present") ? NULL : "'none' or 'present'";
    case TAKES_REDUCTION:
        return clause_operation(clause) ? NULL : "an operator and variables";
    case TAKES_DATA:
    case TAKES_VARIABLES:
        return count ? NULL : "a list of variables";
    default:
        return NULL;
    }
}

static bool has_known_modifier(const Clause *clause, Takes takes)
{
    if (!clause->modifier || takes == TAKES_REDUCTION || takes == TAKES_ANYTHING)
        return true;
    if (takes == TAKES_COUNT)
        return text_equal(clause->modifier, "force");
    return text_equal(clause->modifier, "readonly") || text_equal(clause->modifier, "zero");
}

static void check_clause(const Stmt *directive, const Clause *clause)
{
    const ClauseRule *rule = rule_for(clause);
    const char *missing = rule ? missing_arguments(clause, rule->takes) : NULL;
    Location at = span_location(directive, clause->span);
    if (!rule)
        error_at(at, "the OpenACC clause '%s' is not supported", clause->name);
    else if (!(rule->roles & acc_roles(directive)))
        error_at(at, "'!$acc %s' takes no clause '%s'", directive->acc.name, clause->name);
    else if (missing)
        error_at(at, "the clause '%s' takes %s", clause->name, missing);
    else if (!has_known_modifier(clause, rule->takes))
        error_at(at, "the OpenACC modifier '%s' is not supported", clause->modifier);
    else if (rule->takes >= TAKES_DATA)
        VEC_EACH (argument, clause->arguments)
            check_variable(clause, rule->takes, argument->value);
}

static bool runs_on_device(const Stmt *directive)
{
    for (const Stmt *outer = directive->parent; outer; outer = outer->parent)
        if (acc_roles(outer) & ACC_COMPUTE || outer->kind == STMT_KERNEL_DO)
            return true;
    return directive->info->scope->is_device_code;
}

// In a routine, a data region can only say what is true there already.
static bool may_run_on_device(const Stmt *directive)
{
    const unsigned roles = acc_roles(directive);
    if (roles & ACC_DATA)
        return directive->info->scope->is_device_code;
    return !(roles & ~(ACC_FOR_LOOP | ACC_ATOMIC | ACC_ROUTINE | ACC_DECLARE | ACC_CACHE));
}

static bool names_this_device(const Clause *clause)
{
    static const char *const NAMES[] = {"nvidia", "tesla", "acc_device_nvidia", NULL};
    VEC_EACH (argument, clause->arguments)
        if (argument->value->kind == EXPR_NAME && g_strv_contains(NAMES, argument->value->name))
            return true;
    return false;
}

static bool is_device_type(const Clause *clause)
{
    return text_equal(clause->name, "device_type") || text_equal(clause->name, "dtype");
}

// The clauses for this device, or else for `*`, come first, since they override the general ones.
static void choose_device_clauses(Stmt *directive)
{
    ClauseList general = {0}, named = {0}, any = {0}, others = {0}, *group = &general;
    VEC_EACH (clause, directive->acc.clauses) {
        if (!is_device_type(clause))
            VEC_PUSH(*group, *clause);
        else if (clause->arguments.count && clause->arguments.items[0].value->kind == EXPR_STAR)
            group = &any;
        else
            group = names_this_device(clause) ? &named : &others;
    }
    directive->acc.clauses = named.count ? named : any;
    VEC_EACH (clause, general)
        VEC_PUSH(directive->acc.clauses, *clause);
}

void check_directive(Stmt *directive)
{
    const unsigned roles = acc_roles(directive);
    const char *name = directive->acc.name;
    if (!roles) {
        error_at(stmt_location(directive), "the OpenACC directive '%s' is not supported", name);
        return;
    }
    if (!(roles & CHOOSES_DEVICE) &&
        (find_clause(directive, "device_type") || find_clause(directive, "dtype")))
        choose_device_clauses(directive);
    if (!may_run_on_device(directive) && runs_on_device(directive))
        error_at(stmt_location(directive),
                 "'!$acc %s' cannot stand in code that runs on the device", name);
    if (directive->acc.arguments.count && !(roles & (ACC_WAIT | ACC_ROUTINE | ACC_CACHE)))
        error_at(stmt_location(directive), "'!$acc %s' takes no arguments", name);
    VEC_EACH (clause, directive->acc.clauses)
        check_clause(directive, clause);
}
