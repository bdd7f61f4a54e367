// One table says where each clause may stand, what it takes and what it means.
#include "sema/directives/rules.h"

#include "base/text.h"

#include <string.h>

typedef struct {
    const char *name;
    ClauseKind kind;
    unsigned roles;  // of the directives that take it, apart from OpenMP's
    unsigned leaves; // of OpenMP's
    Takes takes;
    unsigned actions;
    const char *modifiers; // that it may have, with a blank after each; NULL for any
} Rule;

enum {
    MAPS = ACC_COMPUTE | ACC_DATA | ACC_DECLARE,
    QUEUED = ACC_COMPUTE | ACC_DATA | ACC_ENTER | ACC_EXIT | ACC_UPDATE,
    LEVELS = ACC_LOOP | ACC_ROUTINE,
    CHOOSES_DEVICE = ACC_SET | ACC_INIT | ACC_SHUTDOWN,
    TARGET_TASKS = LEAF_TARGET | LEAF_ENTER | LEAF_EXIT | LEAF_UPDATE,
    TARGETS = TARGET_TASKS | LEAF_DATA,
    SHARERS = LEAF_TEAMS | LEAF_PARALLEL | LEAF_TASK | LEAF_TASKLOOP,
    PRIVATISERS = LEAF_TARGET | SHARERS | LEAF_ANY_LOOP | LEAF_SECTIONS | LEAF_SINGLE,
    MOST_COLLAPSED = 14,
};

static const char MAP_WORDS[] = "to from tofrom alloc release delete always close present mapper ";
static const char IF_WORDS[] = "target data enter exit update parallel simd teams task taskloop ";

// clang-format off
static const Rule RULES[] = {
    // Data
    {"copy",            CLAUSE_DATA, MAPS, 0, TAKES_DATA, DATA_IN | DATA_OUT, "always readonly zero "},
    {"copyin",          CLAUSE_DATA, MAPS | ACC_ENTER, 0, TAKES_DATA, DATA_IN, "readonly zero "},
    {"copyout",         CLAUSE_DATA, MAPS | ACC_EXIT, 0, TAKES_DATA, DATA_OUT, "readonly zero "},
    {"create",          CLAUSE_DATA, MAPS | ACC_ENTER, 0, TAKES_DATA, 0, "zero "},
    {"local",           CLAUSE_DATA, MAPS, 0, TAKES_DATA, 0, ""},
    {"device_resident", CLAUSE_DATA, ACC_DECLARE, 0, TAKES_DATA, DATA_RESIDENT, ""},
    {"present",         CLAUSE_DATA, MAPS, 0, TAKES_VARIABLES, DATA_PRESENT, ""},
    {"no_create",       CLAUSE_DATA, MAPS, 0, TAKES_DATA, DATA_OPTIONAL, ""},
    {"deviceptr",       CLAUSE_DATA, MAPS, 0, TAKES_VARIABLES, DATA_PRESENT | DATA_DEVICE, ""},
    {"link",            CLAUSE_DATA, ACC_DECLARE, LEAF_DECLARE, TAKES_DATA, DATA_LINK, ""},
    {"attach",          CLAUSE_DATA, MAPS | ACC_ENTER, 0, TAKES_DATA, DATA_ATTACH, ""},
    {"detach",          CLAUSE_DATA, ACC_EXIT, 0, TAKES_DATA, DATA_ATTACH, ""},
    {"delete",          CLAUSE_DATA, ACC_EXIT, 0, TAKES_DATA, 0, ""},
    {"device",          CLAUSE_DATA, ACC_UPDATE, 0, TAKES_DATA, DATA_IN, ""},
    {"host",            CLAUSE_DATA, ACC_UPDATE, 0, TAKES_DATA, DATA_OUT, ""},
    {"self",            CLAUSE_DATA, ACC_UPDATE, 0, TAKES_DATA, DATA_OUT, ""},
    {"map",             CLAUSE_DATA, 0, (TARGETS & ~LEAF_UPDATE) | LEAF_MAPPER, TAKES_DATA, 0, MAP_WORDS},
    {"to",              CLAUSE_DATA, 0, LEAF_UPDATE, TAKES_DATA, DATA_IN, "present mapper "},
    {"from",            CLAUSE_DATA, 0, LEAF_UPDATE, TAKES_DATA, DATA_OUT, "present mapper "},
    {"to",              CLAUSE_DATA, 0, LEAF_DECLARE, TAKES_DATA, DATA_IN, ""},
    {"enter",           CLAUSE_DATA, 0, LEAF_DECLARE, TAKES_DATA, DATA_IN, ""},
    {"is_device_ptr",   CLAUSE_DATA, 0, LEAF_TARGET, TAKES_VARIABLES, DATA_PRESENT | DATA_DEVICE, ""},
    {"has_device_addr", CLAUSE_DATA, 0, LEAF_TARGET, TAKES_VARIABLES, DATA_PRESENT | DATA_DEVICE, ""},
    {"use_device",      CLAUSE_USE_DEVICE, ACC_HOST_DATA, 0, TAKES_VARIABLES, 0, ""},
    {"use_device_ptr",  CLAUSE_USE_DEVICE, 0, LEAF_DATA, TAKES_VARIABLES, 0, ""},
    {"use_device_addr", CLAUSE_USE_DEVICE, 0, LEAF_DATA, TAKES_VARIABLES, 0, ""},
    {"finalize",        CLAUSE_FINALIZE, ACC_EXIT, 0, TAKES_NOTHING, 0, ""},
    {"if_present",      CLAUSE_IF_PRESENT, ACC_UPDATE | ACC_HOST_DATA, 0, TAKES_NOTHING, 0, ""},
    {"default",         CLAUSE_DEFAULT, ACC_COMPUTE | ACC_DATA | CONCURRENT_LOOP, 0, TAKES_WORDS, 0, "none present "},
    {"default",         CLAUSE_DEFAULT, 0, SHARERS, TAKES_WORDS, 0, "none shared private firstprivate "},
    {"defaultmap",      CLAUSE_DEFAULT_MAP, 0, LEAF_TARGET, TAKES_WORDS, 0,
     "to from tofrom alloc present firstprivate none default scalar aggregate pointer allocatable all "},

    // Sharing
    {"private",         CLAUSE_PRIVATE, ACC_COMPUTE | ACC_LOOP | CUF_LOOP, PRIVATISERS, TAKES_DATA, 0, ""},
    {"local",           CLAUSE_PRIVATE, CONCURRENT_LOOP, 0, TAKES_DATA, 0, ""},
    {"firstprivate",    CLAUSE_FIRST_PRIVATE, ACC_COMPUTE, PRIVATISERS, TAKES_DATA, 0, ""},
    {"local_init",      CLAUSE_FIRST_PRIVATE, CONCURRENT_LOOP, 0, TAKES_DATA, 0, ""},
    {"lastprivate",     CLAUSE_LAST_PRIVATE, 0, LEAF_ANY_LOOP | LEAF_SECTIONS, TAKES_DATA, 0, "conditional "},
    {"linear",          CLAUSE_LINEAR, 0, LEAF_FOR | LEAF_SIMD, TAKES_DATA, 0, ""},
    {"shared",          CLAUSE_HINT, CONCURRENT_LOOP, 0, TAKES_ANYTHING, 0, ""},
    {"shared",          CLAUSE_SHARED, 0, SHARERS, TAKES_VARIABLES, 0, ""},
    {"reduction",       CLAUSE_REDUCTION, ACC_COMPUTE | ACC_LOOP | CUF_LOOP, PRIVATISERS, TAKES_REDUCTION, 0, NULL},
    {"reduce",          CLAUSE_REDUCTION, CUF_LOOP | CONCURRENT_LOOP, 0, TAKES_REDUCTION, 0, NULL},

    // Where and when
    {"if",              CLAUSE_IF, QUEUED | ACC_HOST_DATA | ACC_WAIT | ACC_ATOMIC | CHOOSES_DEVICE, 0, TAKES_SCALAR, 0, ""},
    {"if",              CLAUSE_IF, 0, TARGETS | SHARERS | LEAF_SIMD, TAKES_SCALAR, 0, IF_WORDS},
    {"self",            CLAUSE_SELF, ACC_COMPUTE, 0, TAKES_OPTIONAL_SCALAR, 0, ""},
    {"device_num",      CLAUSE_DEVICE_NUM, CHOOSES_DEVICE, 0, TAKES_SCALAR, 0, ""},
    {"device",          CLAUSE_DEVICE_NUM, 0, TARGETS, TAKES_SCALAR, 0, "device_num "},
    {"device_type",     CLAUSE_DEVICE_TYPE, CHOOSES_DEVICE, 0, TAKES_WORDS, 0,
     "nvidia tesla not_host default * host multicore acc_device_nvidia acc_device_host "},
    {"device_type",     CLAUSE_DEVICE_TYPE, 0, LEAF_DECLARE, TAKES_WORDS, 0, "any host nohost "},
    {"default_async",   CLAUSE_DEFAULT_ASYNC, ACC_SET, 0, TAKES_SCALAR, 0, ""},
    {"async",           CLAUSE_ASYNC, QUEUED | ACC_WAIT, 0, TAKES_OPTIONAL_SCALAR, 0, ""},
    {"wait",            CLAUSE_WAIT, QUEUED, 0, TAKES_QUEUES, 0, ""},
    {"nowait",          CLAUSE_NOWAIT, 0, TARGET_TASKS | LEAF_FOR | LEAF_SECTIONS | LEAF_SINGLE | LEAF_WORKSHARE, TAKES_NOTHING, 0, ""},
    {"depend",          CLAUSE_DEPEND, 0, TARGET_TASKS | LEAF_TASK | LEAF_BARRIER, TAKES_ANYTHING, 0,
     "in out inout mutexinoutset inoutset depobj "},

    // Loops and levels
    {"collapse",        CLAUSE_COLLAPSE, ACC_LOOP, LEAF_ANY_LOOP, TAKES_COUNT, 0, "force "},
    {"tile",            CLAUSE_TILE, ACC_LOOP, 0, TAKES_ANYTHING, 0, ""},
    {"independent",     CLAUSE_INDEPENDENT, ACC_LOOP, 0, TAKES_NOTHING, 0, ""},
    {"auto",            CLAUSE_AUTO, ACC_LOOP, 0, TAKES_NOTHING, 0, ""},
    {"safelen",         CLAUSE_AUTO, 0, LEAF_SIMD, TAKES_COUNT, 0, ""},
    {"seq",             CLAUSE_SEQ, LEVELS, 0, TAKES_NOTHING, 0, ""},
    {"ordered",         CLAUSE_SEQ, 0, LEAF_FOR, TAKES_OPTIONAL_SCALAR, 0, ""},
    {"gang",            CLAUSE_GANG, LEVELS, 0, TAKES_ANYTHING, 0, ""},
    {"worker",          CLAUSE_WORKER, LEVELS, 0, TAKES_ANYTHING, 0, ""},
    {"vector",          CLAUSE_VECTOR, LEVELS, 0, TAKES_ANYTHING, 0, ""},
    {"vector_length",   CLAUSE_VECTOR_LENGTH, ACC_COMPUTE, 0, TAKES_ANYTHING, 0, ""},
    {"num_gangs",       CLAUSE_NUM_GANGS, ACC_COMPUTE, 0, TAKES_ANYTHING, 0, ""},
    {"num_teams",       CLAUSE_NUM_GANGS, 0, LEAF_TEAMS, TAKES_ANYTHING, 0, ""},
    {"num_threads",     CLAUSE_NUM_THREADS, 0, LEAF_PARALLEL, TAKES_SCALAR, 0, ""},
    {"thread_limit",    CLAUSE_THREAD_LIMIT, 0, LEAF_TARGET | LEAF_TEAMS, TAKES_SCALAR, 0, ""},
    {"schedule",        CLAUSE_SCHEDULE, 0, LEAF_FOR, TAKES_OPTIONAL_SCALAR, 0,
     "static dynamic guided auto runtime monotonic nonmonotonic simd "},
    {"dist_schedule",   CLAUSE_DIST_SCHEDULE, 0, LEAF_DISTRIBUTE, TAKES_OPTIONAL_SCALAR, 0, "static "},
    {"bind",            CLAUSE_BIND, ACC_ROUTINE, 0, TAKES_WORDS, 0, NULL},
    {"compare",         CLAUSE_COMPARE, 0, LEAF_ATOMIC, TAKES_NOTHING, 0, ""},
    {"seq_cst",         CLAUSE_MEMORY_ORDER, 0, LEAF_ATOMIC | LEAF_BARRIER, TAKES_NOTHING, 0, ""},
    {"acq_rel",         CLAUSE_MEMORY_ORDER, 0, LEAF_ATOMIC | LEAF_BARRIER, TAKES_NOTHING, 0, ""},
    {"acquire",         CLAUSE_MEMORY_ORDER, 0, LEAF_ATOMIC | LEAF_BARRIER, TAKES_NOTHING, 0, ""},
    {"release",         CLAUSE_MEMORY_ORDER, 0, LEAF_ATOMIC | LEAF_BARRIER, TAKES_NOTHING, 0, ""},

    // What changes no result
    {"parallel",        CLAUSE_HINT, ACC_LOOP, 0, TAKES_ANYTHING, 0, ""},
    {"unroll",          CLAUSE_HINT, ACC_LOOP, 0, TAKES_ANYTHING, 0, ""},
    {"shortloop",       CLAUSE_HINT, ACC_LOOP, 0, TAKES_NOTHING, 0, ""},
    {"cache",           CLAUSE_HINT, ACC_LOOP, 0, TAKES_ANYTHING, 0, NULL},
    {"num_workers",     CLAUSE_HINT, ACC_COMPUTE, 0, TAKES_ANYTHING, 0, ""},
    {"nohost",          CLAUSE_HINT, ACC_ROUTINE, 0, TAKES_NOTHING, 0, ""},
    {"order",           CLAUSE_HINT, 0, LEAF_ANY_LOOP, TAKES_WORDS, 0, NULL},
    {"bind",            CLAUSE_HINT, 0, LEAF_LOOP, TAKES_WORDS, 0, "teams parallel thread "},
    {"proc_bind",       CLAUSE_HINT, 0, LEAF_PARALLEL, TAKES_WORDS, 0, NULL},
    {"simdlen",         CLAUSE_HINT, 0, LEAF_SIMD, TAKES_COUNT, 0, ""},
    {"aligned",         CLAUSE_HINT, 0, LEAF_SIMD, TAKES_WORDS, 0, NULL},
    {"nontemporal",     CLAUSE_HINT, 0, LEAF_SIMD, TAKES_ANYTHING, 0, ""},
    {"grainsize",       CLAUSE_HINT, 0, LEAF_TASKLOOP, TAKES_SCALAR, 0, "strict "},
    {"num_tasks",       CLAUSE_HINT, 0, LEAF_TASKLOOP, TAKES_SCALAR, 0, "strict "},
    {"untied",          CLAUSE_HINT, 0, LEAF_TASK | LEAF_TASKLOOP, TAKES_NOTHING, 0, ""},
    {"affinity",        CLAUSE_HINT, 0, LEAF_TASK, TAKES_WORDS, 0, NULL},
    {"allocate",        CLAUSE_HINT, 0, PRIVATISERS, TAKES_WORDS, 0, NULL},
    {"uses_allocators", CLAUSE_HINT, 0, LEAF_TARGET, TAKES_WORDS, 0, NULL},
    {"relaxed",         CLAUSE_HINT, 0, LEAF_ATOMIC, TAKES_NOTHING, 0, ""},
    {"hint",            CLAUSE_HINT, 0, LEAF_ATOMIC | LEAF_CRITICAL, TAKES_WORDS, 0, NULL},
    {"unified_shared_memory", CLAUSE_HINT, 0, LEAF_REQUIRES, TAKES_NOTHING, 0, ""}, // see requires_unified_memory()
    {"unified_address", CLAUSE_HINT, 0, LEAF_REQUIRES, TAKES_NOTHING, 0, ""},
    {"dynamic_allocators", CLAUSE_HINT, 0, LEAF_REQUIRES, TAKES_NOTHING, 0, ""},
    {"atomic_default_mem_order", CLAUSE_HINT, 0, LEAF_REQUIRES, TAKES_WORDS, 0, "relaxed "},
};

// Those that `#pragma cuf kernel do` has and `!$cuf kernel do` lacks.
static const Rule C_RULES[] = {
    {"copy",            CLAUSE_DATA, CUF_LOOP, 0, TAKES_DATA, DATA_IN | DATA_OUT, ""},
    {"copyin",          CLAUSE_DATA, CUF_LOOP, 0, TAKES_DATA, DATA_IN, ""},
    {"copyout",         CLAUSE_DATA, CUF_LOOP, 0, TAKES_DATA, DATA_OUT, ""},
    {"kind",            CLAUSE_KIND, CUF_LOOP, 0, TAKES_WORDS, 0, NULL},
};
// clang-format on

// Older spellings.
static const char *const SYNONYMS[][2] = {
    {"pcopy", "copy"},       {"present_or_copy", "copy"},       {"dtype", "device_type"},
    {"pcopyin", "copyin"},   {"present_or_copyin", "copyin"},   {"pcreate", "create"},
    {"pcopyout", "copyout"}, {"present_or_copyout", "copyout"}, {"present_or_create", "create"},
};

static const struct {
    const char *word;
    unsigned actions;
} ACTION_WORDS[] = {
    {"to", DATA_IN},
    {"from", DATA_OUT},
    {"tofrom", DATA_IN | DATA_OUT},
    {"delete", DATA_FINALIZE},
    {"always", DATA_ALWAYS},
    {"present", DATA_PRESENT},
    {"zero", DATA_ZERO},
    {"firstprivate", DATA_FIRST_PRIVATE},
};

// In C and in Fortran.
static const char *const OPERATORS[][2] = {
    [REDUCE_SUM] = {"+", "+"},        [REDUCE_PRODUCT] = {"*", "*"},
    [REDUCE_MAX] = {"max", "max"},    [REDUCE_MIN] = {"min", "min"},
    [REDUCE_BIT_AND] = {"&", "iand"}, [REDUCE_BIT_OR] = {"|", "ior"},
    [REDUCE_BIT_XOR] = {"^", "ieor"}, [REDUCE_AND] = {"&&", ".and."},
    [REDUCE_OR] = {"||", ".or."},     [REDUCE_EQV] = {NULL, ".eqv."},
    [REDUCE_NEQV] = {NULL, ".neqv."}};

static bool suits(const Rule *rule, const Directive *directive)
{
    return directive->is_openmp ? rule->leaves & directive->leaves : rule->roles & directive->roles;
}

// The rule for this directive, or else one for another of its language; NULL if there is neither.
static const Rule *rule_for(const Directive *directive, const Clause *clause)
{
    const char *name = clause->name;
    const Rule *found = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(SYNONYMS); i++)
        name = text_equal(name, SYNONYMS[i][0]) ? SYNONYMS[i][1] : name;
    for (size_t i = 0; i < G_N_ELEMENTS(C_RULES) && !directive->is_fortran; i++)
        if (text_equal(name, C_RULES[i].name) && suits(&C_RULES[i], directive))
            return &C_RULES[i];
    for (const Rule *rule = RULES; rule < RULES + G_N_ELEMENTS(RULES); rule++)
        if (text_equal(name, rule->name) && (directive->is_openmp ? rule->leaves : rule->roles) &&
            (!found || suits(rule, directive)))
            found = rule;
    return found;
}

// ---- Meaning ----

// The clauses for this device, or else for `*`, come first, since they override the general ones.
static ClauseList for_this_device(const Directive *directive)
{
    ClauseList general = {0}, named = {0}, any = {0}, others = {0}, *group = &general;
    bool is_named = false;
    VEC_EACH (clause, directive->clauses) {
        const Rule *rule = rule_for(directive, clause);
        if (!rule || rule->kind != CLAUSE_DEVICE_TYPE || suits(rule, directive) ||
            directive->is_openmp)
            VEC_PUSH(*group, *clause);
        else if (has_modifier(clause, "*"))
            group = &any;
        else if (has_modifier(clause, "nvidia") || has_modifier(clause, "tesla") ||
                 has_modifier(clause, "acc_device_nvidia"))
            group = &named;
        else
            group = &others;
        is_named |= group == &named;
    }
    ClauseList chosen = is_named ? named : any;
    VEC_EACH (clause, general)
        VEC_PUSH(chosen, *clause);
    return chosen;
}

static ReductionKind operation_of(const Directive *directive, const Clause *clause)
{
    const int count = clause->modifiers.count;
    if (!count && directive->is_fortran && !directive->is_openmp) // as nvfortran allows
        return REDUCE_SUM;
    if (count != 1 && !(count == 2 && text_equal(clause->modifiers.items[0], "default")))
        return REDUCE_NONE;
    const char *word = VEC_LAST(clause->modifiers);
    if (text_equal(word, "-"))
        return REDUCE_SUM;
    word += !directive->is_fortran && g_str_has_prefix(word, "fm"); // fmax and fmin
    for (ReductionKind kind = REDUCE_SUM; kind <= REDUCE_NEQV; kind++)
        if (text_equal(word, OPERATORS[kind][directive->is_fortran]))
            return kind;
    return REDUCE_NONE;
}

static unsigned actions_of(const Directive *directive, const Clause *clause, const Rule *rule)
{
    unsigned actions = rule->actions;
    for (size_t i = 0; i < G_N_ELEMENTS(ACTION_WORDS); i++)
        if (has_modifier(clause, ACTION_WORDS[i].word))
            actions |= ACTION_WORDS[i].actions;
    if (rule->modifiers == MAP_WORDS && !(actions & (DATA_IN | DATA_OUT | DATA_FINALIZE)) &&
        !has_modifier(clause, "alloc") && !has_modifier(clause, "release"))
        actions |= DATA_IN | DATA_OUT;
    return directive->roles & ACC_ENTER  ? actions & ~DATA_OUT
           : directive->roles & ACC_EXIT ? actions & ~DATA_IN
                                         : actions;
}

static void imply(Directive *directive, ClauseKind kind)
{
    if (!clause_of_kind(directive->clauses, kind))
        VEC_PUSH(directive->clauses, (Clause){.kind = kind});
}

// Lanes keep the order of a `simd` loop's statements, and threads do not; and a loop whose `if`
// fails has one thread. Either may therefore carry values, so its independence must be proved.
static void imply_openmp_clauses(Directive *directive)
{
    const unsigned loops = directive->leaves & LEAF_ANY_LOOP;
    if (loops & LEAF_DISTRIBUTE || (loops & LEAF_LOOP && directive->leaves & LEAF_TEAMS))
        imply(directive, CLAUSE_GANG);
    if (loops & (LEAF_FOR | LEAF_SIMD))
        imply(directive, CLAUSE_VECTOR);
    if (loops == LEAF_SIMD || (loops && !(loops & LEAF_DISTRIBUTE) &&
                               clause_of_kind(directive->clauses, CLAUSE_IF_PARALLEL)))
        imply(directive, CLAUSE_AUTO);
    VEC_EACH (clause, directive->clauses) // each thread runs all of such a loop
        if (text_equal(clause->name, "bind") && has_modifier(clause, "thread"))
            clause->kind = CLAUSE_AUTO;
    if (directive->roles & ACC_UPDATE)
        imply(directive, CLAUSE_IF_PRESENT);
    if (clause_of_kind(directive->clauses, CLAUSE_USE_DEVICE)) {
        directive->roles |= ACC_HOST_DATA;
        imply(directive, CLAUSE_IF_PRESENT);
    }
}

void normalise_clauses(Directive *directive)
{
    directive->clauses = for_this_device(directive);
    VEC_EACH (clause, directive->clauses) {
        const Rule *rule = clause->name ? rule_for(directive, clause) : NULL;
        if (!rule || !suits(rule, directive))
            continue;
        clause->kind = rule->kind;
        clause->takes = rule->takes;
        if (rule->kind == CLAUSE_DATA || rule->kind == CLAUSE_DEFAULT_MAP)
            clause->actions = actions_of(directive, clause, rule);
        if (rule->takes == TAKES_REDUCTION)
            clause->operation = operation_of(directive, clause);
        if (rule->modifiers == IF_WORDS &&
            !(clause->modifiers.count
                  ? has_modifier(clause, "target") || !(directive->leaves & (SHARERS | LEAF_SIMD))
                  : directive->leaves & TARGETS))
            clause->kind = CLAUSE_IF_PARALLEL;
    }
    if (directive->is_openmp)
        imply_openmp_clauses(directive);
}

// ---- Checking ----

static const char *language_of(const Directive *directive)
{
    return directive->is_openmp                         ? "OpenMP"
           : g_str_has_suffix(directive->prefix, "acc") ? "OpenACC"
                                                        : NULL;
}

static bool check_queues(DirectiveArgumentList queues, Location at)
{
    VEC_EACH (queue, queues)
        if (queue->keyword && !text_equal(queue->keyword, "queues") &&
            !text_equal(queue->keyword, "devnum")) {
            error_at(at, "the modifier '%s' is not supported", queue->keyword);
            return false;
        }
    return true;
}

bool check_directive_name(const Directive *directive, Location at)
{
    if (!directive->roles)
        error_at(at, "the %s directive '%s' is not supported",
                 language_of(directive) ? language_of(directive) : "cuf", directive->name);
    else if (directive->roles & ACC_WAIT)
        check_queues(directive->arguments, at);
    else if (directive->arguments.count &&
             !(directive->roles & (ACC_ROUTINE | ACC_CACHE | CUF_LOOP | CUF_SCRATCH | OMP_MAPPER)))
        error_at(at, "'%s' takes no arguments", directive_text(directive));
    return directive->roles;
}

// What the clause should have in parentheses, if it has something else.
static const char *missing_arguments(const Directive *directive, const Clause *clause)
{
    const int count = clause->arguments.count;
    switch (clause->takes) {
    case TAKES_NOTHING:
        return count ? "no arguments" : NULL;
    case TAKES_WORDS:
        return clause->modifiers.count ? NULL : "a word in parentheses";
    case TAKES_SCALAR:
        return count != 1 ? "one argument" : NULL;
    case TAKES_OPTIONAL_SCALAR:
        return count > 1 ? "at most one argument" : NULL;
    case TAKES_COUNT:
        return clause->constant > 0 ? NULL : "a positive constant";
    case TAKES_REDUCTION:
        return clause->operation && count
                   ? NULL
                   : text_format("an operator (+, *, max, min, %s), a colon and variables",
                                 directive->is_fortran
                                     ? "iand, ior, ieor, .and., .or., .eqv. or .neqv."
                                     : "&, |, ^, && or ||");
    case TAKES_DATA:
    case TAKES_VARIABLES:
        return count ? NULL : "a list of variables";
    default:
        return NULL;
    }
}

static const char *unknown_modifier(const Clause *clause, const Rule *rule)
{
    if (rule->takes == TAKES_REDUCTION)
        return clause->modifiers.count > 1 && !clause->operation ? clause->modifiers.items[0]
                                                                 : NULL;
    VEC_EACH (word, clause->modifiers)
        if (rule->modifiers &&
            !strstr(text_format(" %s", rule->modifiers), text_format(" %s ", *word)))
            return *word;
    return NULL;
}

bool check_clause(const Directive *directive, const Clause *clause)
{
    if (!clause->name) // it is implied
        return true;
    const Rule *rule = rule_for(directive, clause);
    const char *modifier = directive->is_fortran && has_modifier(clause, "mapper") ? "mapper"
                           : rule ? unknown_modifier(clause, rule)
                                  : NULL;
    const char *missing = missing_arguments(directive, clause);
    if (!missing && clause->takes == TAKES_REDUCTION && !clause->modifiers.count)
        warning_at(clause->at, "the clause '%s' names no operator, so it is taken for a sum",
                   clause->name);
    if (!rule && language_of(directive))
        error_at(clause->at, "the %s clause '%s' is not supported", language_of(directive),
                 clause->name);
    else if (clause->kind == CLAUSE_UNKNOWN)
        error_at(clause->at, "'%s' takes no clause '%s'", directive_text(directive), clause->name);
    else if (modifier && clause->takes == TAKES_WORDS)
        error_at(clause->at, "'%s(%s)' is not supported", clause->name, modifier);
    else if (modifier)
        error_at(clause->at, "the modifier '%s' is not supported", modifier);
    else if (missing)
        error_at(clause->at, "the clause '%s' takes %s", clause->name, missing);
    else
        return clause->takes != TAKES_QUEUES || check_queues(clause->arguments, clause->at);
    return false;
}

// ---- Questions ----

RoutineLoops routine_loops(const Directive *routine)
{
    RoutineLoops loops = NO_LOOPS;
    bool is_bound = false; // to a procedure that cufc may not have compiled
    VEC_EACH (clause, routine->clauses) {
        is_bound |= text_equal(clause->name, "bind");
        if (text_equal(clause->name, "gang"))
            loops = GANG_LOOPS;
        else if (text_equal(clause->name, "worker") || text_equal(clause->name, "vector"))
            loops = VECTOR_LOOPS;
    }
    return is_bound ? MIN(loops, VECTOR_LOOPS) : loops;
}

const Clause *clause_of_kind(ClauseList clauses, ClauseKind kind)
{
    VEC_EACH (clause, clauses)
        if (clause->kind == kind)
            return clause;
    return NULL;
}

bool has_modifier(const Clause *clause, const char *word)
{
    VEC_EACH (modifier, clause->modifiers)
        if (text_equal(*modifier, word))
            return true;
    return false;
}

bool names_gpu(const Clause *types)
{
    VEC_EACH (word, types->modifiers)
        if (!g_str_has_suffix(*word, "multicore") &&
            (!g_str_has_suffix(*word, "host") || strstr(*word, "not_")))
            return true;
    return false;
}

const Clause *default_map(ClauseList clauses, const char *category)
{
    VEC_EACH (clause, clauses)
        if (clause->kind == CLAUSE_DEFAULT_MAP && !has_modifier(clause, "default") &&
            !has_modifier(clause, "none") &&
            (clause->modifiers.count == 1 || has_modifier(clause, category) ||
             has_modifier(clause, "all")))
            return clause;
    return NULL;
}

int collapsed_loops(ClauseList clauses)
{
    const Clause *collapse = clause_of_kind(clauses, CLAUSE_COLLAPSE);
    const Clause *tile = clause_of_kind(clauses, CLAUSE_TILE);
    return (int)CLAMP(collapse ? collapse->constant
                      : tile   ? tile->arguments.count
                               : 1,
                      1, MOST_COLLAPSED);
}
