// Finds the functions that OpenACC and OpenMP make the device's too: those that a directive names
// or precedes, and those of this file that a compute construct or another such function calls.
// Scopes are not known yet, so a call is a name before a parenthesis.
#include "base/arena.h"
#include "base/text.h"
#include "parser/directives/selectors.h"
#include "sema/c/sema.h"
#include "sema/directives/rules.h"

#include <string.h>

typedef struct {
    GHashTable *routines, *definitions, *variants; // by name
} Search;

static void mark(const Search *search, const char *name, CRoutine routine, const char *bound_name);

static void mark_calls(const Search *search, CSpan span)
{
    for (const CToken *token = span.first; token < span.last; token++)
        if (token->kind == C_TOKEN_WORD && c_token_is(token + 1, "(") &&
            !c_token_is(token - 1, ".") && !c_token_is(token - 1, "->") &&
            (g_hash_table_contains(search->definitions, token->text) ||
             g_hash_table_contains(search->variants, token->text)))
            mark(search, token->text, C_IMPLIED_ROUTINE, NULL);
}

// A function that is bound to another stays the host's.
static void mark(const Search *search, const char *name, CRoutine routine, const char *bound_name)
{
    CRoutineFacts *facts = g_hash_table_lookup(search->routines, name);
    if (!facts) {
        facts = NEW(CRoutineFacts);
        g_hash_table_insert(search->routines, (void *)name, facts);
    }
    const bool was_marked = facts->routine;
    if (!bound_name && !facts->bound_name)
        bound_name = g_hash_table_lookup(search->variants, name);
    facts->bound_name = bound_name ? bound_name : facts->bound_name;
    facts->routine = facts->bound_name ? C_NO_ROUTINE : MAX(facts->routine, routine);
    const CDeclaration *definition = g_hash_table_lookup(search->definitions, name);
    if (bound_name)
        mark(search, bound_name, C_DECLARED_ROUTINE, NULL);
    else if (definition && facts->routine && !was_marked)
        mark_calls(search, definition->body->span);
}

static const char *bound_name_of(const Directive *directive, const char *own)
{
    VEC_EACH (clause, directive->clauses)
        if (text_equal(clause->name, "bind") && clause->modifiers.count == 1) {
            const char *word = clause->modifiers.items[0];
            word = *word == '"' ? intern_span(word + 1, strlen(word) - 2) : word;
            return word == own ? NULL : word;
        }
    return NULL;
}

static bool is_only_for_host(const Directive *directive)
{
    VEC_EACH (clause, directive->clauses)
        if (directive->is_openmp && text_equal(clause->name, "device_type") &&
            clause->modifiers.count && text_equal(clause->modifiers.items[0], "host"))
            return true;
    return false;
}

static void mark_name(const Search *search, const Directive *directive, const CToken *name)
{
    if (is_only_for_host(directive))
        return;
    mark(search, name->text, C_DECLARED_ROUTINE, bound_name_of(directive, name->text));
    CRoutineFacts *facts = g_hash_table_lookup(search->routines, name->text);
    facts->loops = MAX(facts->loops, routine_loops(directive));
}

// Marks what `acc routine` precedes, and what lies between OpenMP's brackets.
static void mark_following(const Search *search, CDeclarationList declarations)
{
    VEC(const Directive *) open = {0};
    const Directive *before = NULL;
    VEC_EACH (each, declarations) {
        const Directive *directive = (*each)->pragma ? &(*each)->pragma->directive : NULL;
        const Directive *marker = before ? before : open.count ? VEC_LAST(open) : NULL;
        VEC_EACH (declarator, (*each)->declarators)
            if (marker)
                mark_name(search, marker, (*declarator)->name);
        const bool is_bare =
            directive && directive->roles == ACC_ROUTINE && !directive->arguments.count;
        if (is_bare && directive->is_openmp)
            VEC_PUSH(open, directive);
        else if (is_bare || !directive)
            before = directive;
        else if (directive->roles == ACC_END && open.count)
            open.count--;
    }
}

// ---- Variants ----

typedef struct {
    const CToken *directive; // of a variant that cannot be judged, or NULL
    const char *base, *unknown;
} Unjudged;

typedef VEC(Unjudged) UnjudgedList;

// `#pragma omp declare variant(name) match(selectors)`, for a call anywhere in device code.
static Selection judge_variant(const CToken *directive)
{
    DirectiveTokenList words = {0};
    for (const CToken *token = directive + 3;
         token->kind == C_TOKEN_DIRECTIVE && !c_token_is(token, "end of line"); token++)
        VEC_PUSH(words, (DirectiveToken){token->text, token->at, false});
    if (words.count < 6 || !text_equal(words.items[3].text, "match"))
        return (Selection){true, 0, "its clauses"};
    return judge_selectors(words, 5, words.count - 1, (SelectorContext){LEAF_TARGET, ~0U});
}

// Binds each function to its best variant for the device. The host compiler chooses for the host.
static UnjudgedList bind_variants(const Search *search, const CSource *source)
{
    UnjudgedList unjudged = {0};
    Selection best = {0};
    const CToken *chosen = NULL;
    Unjudged fault = {0};
    VEC_EACH (token, source->tokens) {
        if (token->kind == C_TOKEN_DIRECTIVE && c_token_is(token, "#pragma omp") &&
            c_token_is(token + 1, "declare") && c_token_is(token + 2, "variant")) {
            const Selection own = judge_variant(token);
            if (own.unknown)
                fault = (Unjudged){token, .unknown = own.unknown};
            chosen = own.holds && own.score > best.score ? token + 4 : chosen;
            best = chosen == token + 4 ? own : best;
        }
        if (token->kind != C_TOKEN_WORD || !c_token_is(token + 1, "(") ||
            g_str_has_prefix(token->text, "__"))
            continue;
        if (fault.directive)
            VEC_PUSH(unjudged, (Unjudged){fault.directive, token->text, fault.unknown});
        else if (chosen)
            g_hash_table_insert(search->variants, (void *)token->text, (void *)chosen->text);
        best.score = 0;
        chosen = fault.directive = NULL;
    }
    return unjudged;
}

void c_find_routines(CSema *sema)
{
    const CUnit *unit = sema->program->unit;
    const Search search = {sema->routines = arena_table(), arena_table(), arena_table()};
    const UnjudgedList unjudged = bind_variants(&search, unit->source);
    VEC_EACH (each, unit->declarations) {
        const CToken *name = (*each)->body ? (*each)->declarators.items[0]->name : NULL;
        if (name && !name->is_system)
            g_hash_table_insert(search.definitions, (void *)name->text, *each);
    }
    VEC_EACH (pragma, unit->pragmas) {
        const Directive *directive = &(*pragma)->directive;
        if (!(directive->roles & ACC_ROUTINE))
            continue;
        VEC_EACH (name, directive->arguments)
            mark_name(&search, directive, name->expr->token);
        VEC_EACH (clause, directive->clauses)
            VEC_EACH (name, clause->arguments)
                if (directive->is_openmp)
                    mark_name(&search, directive, name->expr->token);
    }
    mark_following(&search, unit->declarations);
    VEC_EACH (each, unit->directives)
        if ((*each)->pragma->directive.roles & ACC_COMPUTE)
            mark_calls(&search, (*each)->body->span);
    VEC_EACH (variant, unjudged)
        if (g_hash_table_contains(search.routines, variant->base))
            error_at(variant->directive->at,
                     "'declare variant' cannot choose by '%s' for '%s', which runs on the device",
                     variant->unknown, variant->base);
}
