// Builds the tree from single statements, with a stack of the units and constructs that are open.
#include "parser/fortran/structure.h"

#include "base/arena.h"
#include "base/text.h"
#include "lexer/fortran/limits.h"
#include "parser/fortran/build.h"

#include <string.h>

typedef struct {
    const char *name;        // in messages
    const char *end_keyword; // after `end`
    const char *branches[2]; // the keywords of its case statements
} Spelling;

static const Spelling CONSTRUCTS[] = {
    [STMT_TYPE_DEFINITION] = {"type", "type", {0}},
    [STMT_INTERFACE] = {"interface", "interface", {0}},
    [STMT_ENUM] = {"enum", "enum", {0}},
    [STMT_IF] = {"if", "if", {0}},
    [STMT_WHERE] = {"where", "where", {0}},
    [STMT_DO] = {"do", "do", {0}},
    [STMT_CONCURRENT] = {"do concurrent", "do", {0}},
    [STMT_FORALL] = {"forall", "forall", {0}},
    [STMT_SELECT_CASE] = {"select case", "select", {"case"}},
    [STMT_SELECT_TYPE] = {"select type", "select", {"type", "class"}},
    [STMT_SELECT_RANK] = {"select rank", "select", {"rank"}},
    [STMT_ASSOCIATE] = {"associate", "associate", {0}},
    [STMT_BLOCK] = {"block", "block", {0}},
    [STMT_CRITICAL] = {"critical", "critical", {0}},
    [STMT_KERNEL_DO] = {"!$cuf kernel do", NULL, {0}},
};

static const Spelling UNITS[] = {
    [UNIT_PROGRAM] = {"program", "program", {0}},
    [UNIT_MODULE] = {"module", "module", {0}},
    [UNIT_SUBMODULE] = {"submodule", "submodule", {0}},
    [UNIT_BLOCK_DATA] = {"block data", "blockdata", {0}},
    [UNIT_SUBROUTINE] = {"subroutine", "subroutine", {0}},
    [UNIT_FUNCTION] = {"function", "function", {0}},
    [UNIT_MODULE_PROCEDURE] = {"module procedure", "procedure", {0}},
};

static Frame *top(const Structure *structure)
{
    return structure->frames.count ? &VEC_LAST(structure->frames) : NULL;
}

static bool top_is(const Structure *structure, StmtKind kind)
{
    return top(structure) && top(structure)->construct && top(structure)->construct->kind == kind;
}

static bool is_loop(const Stmt *stmt)
{
    return stmt && (stmt->kind == STMT_DO || stmt->kind == STMT_CONCURRENT);
}

static bool is_acc(const Stmt *stmt, unsigned roles)
{
    return stmt && stmt->kind == STMT_ACC && stmt->acc.roles & roles;
}

static bool governs_statement(const Stmt *stmt)
{
    return is_acc(stmt, ACC_ATOMIC) && !is_acc(stmt, ACC_CAPTURE);
}

static bool governs_loop(const Stmt *stmt)
{
    return (stmt && stmt->kind == STMT_KERNEL_DO) || is_acc(stmt, ACC_LOOP);
}

StatementPlace structure_place(const Structure *structure)
{
    const Frame *frame = top(structure);
    if (!frame)
        return PLACE_OUTSIDE;
    if (top_is(structure, STMT_TYPE_DEFINITION))
        return PLACE_TYPE;
    bool after_contains = !frame->construct && frame->unit->contains;
    return after_contains || top_is(structure, STMT_INTERFACE) ? PLACE_PROCEDURES : PLACE_BODY;
}

bool structure_in_device_code(const Structure *structure)
{
    return top(structure) && top(structure)->device;
}

bool structure_in_target(const Structure *structure)
{
    return top(structure) && top(structure)->target;
}

static const char *end_keyword(const Frame *frame)
{
    if (!frame->construct)
        return UNITS[frame->unit->kind].end_keyword;
    if (text_equal(frame->construct->keyword, "changeteam"))
        return "team";
    return CONSTRUCTS[frame->construct->kind].end_keyword;
}

static const char *describe(const Frame *frame)
{
    const Stmt *construct = frame->construct;
    if (construct && construct->kind == STMT_ACC)
        return text_format("'%s'", directive_text(&construct->acc));
    if (construct)
        return text_format("'%s'", CONSTRUCTS[construct->kind].name);
    return frame->unit->name
               ? text_format("%s '%s'", UNITS[frame->unit->kind].name, frame->unit->name)
               : text_format("the nameless %s", UNITS[frame->unit->kind].name);
}

static const char *describe_end(const Frame *frame)
{
    const Stmt *construct = frame->construct;
    if (construct && construct->kind == STMT_ACC)
        return text_format("'%s end %s'", construct->acc.prefix, construct->acc.name);
    if (is_loop(construct) && construct->loop->end_label)
        return text_format("a statement with the label %d", construct->loop->end_label);
    return text_format("'end %s'", end_keyword(frame));
}

static Location frame_location(const Frame *frame)
{
    return frame->construct ? stmt_location(frame->construct) : unit_location(frame->unit);
}

// Gives up on the source. Returns whether `cause` was what got reported.
static bool fail(Structure *structure, Location at, const char *cause)
{
    const Stmt *suspect = structure->suspect;
    structure->broken = true;
    if (!suspect)
        error_at(at, "%s", cause);
    else if (!structure->suspect_reported)
        error_at(suspect->unparsed.at, "%s", suspect->unparsed.cause);
    return !suspect;
}

static void fail_lone_directive(Structure *structure)
{
    const Frame *frame = top(structure);
    if (governs_statement(frame->construct))
        VEC_EACH (clause, frame->construct->acc.clauses)
            if (text_equal(clause->name, "compare")) { // which rightly governs an if
                fail(structure, clause->at, "the OpenMP clause 'compare' is not supported");
                return;
            }
    fail(structure, frame_location(frame),
         text_format("%s must be followed by %s", describe(frame),
                     governs_loop(frame->construct) ? "a do loop" : "an assignment"));
}

// `stmt` cannot stand in the innermost open unit or construct.
static void fail_unclosed(Structure *structure, const Stmt *stmt)
{
    enum { LONGEST_QUOTE = 60 };
    const Frame *frame = top(structure);
    const char *text = text_format("'%.*s'", LONGEST_QUOTE, stmt->source->text);
    if (!frame)
        fail(structure, stmt_location(stmt),
             text_format("%s belongs to nothing that is open", text));
    else if (fail(structure, stmt_location(stmt),
                  text_format("expected %s before %s", describe_end(frame), text)))
        note_at(frame_location(frame), "%s begins here", describe(frame));
}

static void push(Structure *structure, Frame frame, const Stmt *opener)
{
    if (structure->frames.count == DEEPEST_CONSTRUCT) {
        structure->suspect = NULL;
        fail(structure, stmt_location(opener),
             text_format("constructs are nested beyond the limit of %d levels", DEEPEST_CONSTRUCT));
    }
    VEC_PUSH(structure->frames, frame);
}

// A directive that governs one statement or loop ends with it.
static void close_governors(Structure *structure)
{
    while (top(structure) && (governs_loop(top(structure)->construct) ||
                              governs_statement(top(structure)->construct)))
        structure->frames.count--;
}

static void pop(Structure *structure)
{
    structure->frames.count--;
    close_governors(structure);
}

static void close_labelled_loops(Structure *structure, int label)
{
    while (label && top(structure) && is_loop(top(structure)->construct) &&
           top(structure)->construct->loop->end_label == label)
        pop(structure);
}

static UnitKind unit_kind(const Stmt *heading)
{
    UnitKind kind = UNIT_PROGRAM;
    while (heading && !text_equal(UNITS[kind].end_keyword, heading->keyword))
        kind++;
    return kind;
}

// `heading` is NULL for a main program without a program statement.
static void open_unit(Structure *structure, Stmt *heading)
{
    Unit *unit = NEW(Unit);
    *unit = (Unit){.kind = unit_kind(heading),
                   .heading = heading ? heading->heading : NEW(Heading),
                   .first = heading};
    unit->name = unit->heading->name.name;
    const Frame *host = top(structure);
    if (!host) {
        VEC_PUSH(structure->tree->units, unit);
    } else {
        unit->parent = host->unit;
        unit->interface = host->construct;
        UnitList *siblings =
            unit->interface ? &unit->interface->interface.bodies : &unit->parent->contained;
        VEC_PUSH(*siblings, unit);
    }
    bool device = unit_is_device_code(unit) || structure_in_device_code(structure);
    push(structure, (Frame){unit, NULL, device, false}, heading);
    VEC_EACH (routine, structure->waiting)
        VEC_PUSH(unit->body, *routine);
    structure->waiting.count = 0;
}

static void add_heading(Structure *structure, Stmt *stmt)
{
    StatementPlace place = structure_place(structure);
    bool is_procedure = unit_kind(stmt) >= UNIT_SUBROUTINE;
    if (place == PLACE_OUTSIDE || (place == PLACE_PROCEDURES && is_procedure))
        open_unit(structure, stmt);
    else if (!is_procedure || top(structure)->construct)
        fail_unclosed(structure, stmt);
    else
        fail(structure, stmt_location(stmt),
             text_format("expected 'contains' or %s before this procedure, since %s is still open",
                         describe_end(top(structure)), describe(top(structure))));
}

// After a unit's `contains`, `module procedure name` starts a body.
static void add_separate_procedure(Structure *structure, Stmt *stmt)
{
    Heading *heading = NEW(Heading);
    heading->name = stmt->names.items[0];
    heading->dummies_span = (Span){stmt->span.end, stmt->span.end};
    stmt->kind = STMT_HEADING;
    stmt->keyword = intern("procedure");
    stmt->heading = heading;
    open_unit(structure, stmt);
}

static void check_name(const Frame *frame, const Stmt *stmt, const char *name)
{
    const Stmt *construct = frame->construct;
    const char *opening = !construct ? frame->unit->name
                          : construct->kind == STMT_TYPE_DEFINITION
                              ? construct->type_definition.name.name
                          : construct->kind == STMT_INTERFACE ? construct->interface.name.name
                                                              : construct->construct_name;
    if (!name || name == opening)
        return;
    error_at(stmt_location(stmt), "the name '%s' does not match that of %s", name, describe(frame));
    note_at(frame_location(frame), "it begins here");
}

static bool end_matches(const Frame *frame, const Stmt *end)
{
    const Stmt *construct = frame->construct;
    if (!*end->keyword)
        return !construct;
    if (is_loop(construct) && construct->loop->end_label &&
        construct->loop->end_label != end->label)
        return false;
    if (construct && construct->kind == STMT_BLOCK)
        return g_str_has_prefix(end->keyword, "block"); // the construct's name may be `data`
    return text_equal(end->keyword, end_keyword(frame));
}

static void add_end(Structure *structure, Stmt *stmt)
{
    if (!top(structure) && (!*stmt->keyword || text_equal(stmt->keyword, "program")))
        open_unit(structure, NULL);
    const Frame *frame = top(structure);
    if (!frame || !end_matches(frame, stmt)) {
        fail_unclosed(structure, stmt);
        return;
    }
    check_name(frame, stmt, stmt->end_name.name);
    stmt->parent = frame->construct;
    if (frame->construct) {
        frame->construct->end = stmt;
    } else {
        frame->unit->end = stmt;
        structure->suspect = NULL;
    }
    pop(structure);
    close_labelled_loops(structure, stmt->label);
}

static void add_branch(Structure *structure, Stmt *stmt)
{
    const Frame *frame = top(structure);
    const Stmt *construct = frame ? frame->construct : NULL;
    bool matches = false;
    if (construct && stmt->kind == STMT_CASE)
        matches = text_equal(stmt->keyword, CONSTRUCTS[construct->kind].branches[0]) ||
                  text_equal(stmt->keyword, CONSTRUCTS[construct->kind].branches[1]);
    else if (construct && construct->kind == (stmt->kind == STMT_ELSE ? STMT_IF : STMT_WHERE))
        matches = !construct->branches.count || VEC_LAST(construct->branches)->condition;
    if (!matches) {
        fail_unclosed(structure, stmt);
        return;
    }
    check_name(frame, stmt, stmt->construct_name);
    stmt->parent = frame->construct;
    VEC_PUSH(frame->construct->branches, stmt);
}

// The construct or branch that new statements go into; NULL for the unit itself.
static Stmt *holder(const Frame *frame)
{
    Stmt *construct = frame->construct;
    return construct && construct->branches.count ? VEC_LAST(construct->branches) : construct;
}

static StmtList *open_body(const Frame *frame)
{
    return holder(frame) ? &holder(frame)->body : &frame->unit->body;
}

// `end atomic` ends every kind of atomic, and OpenACC's `end parallel` may end `parallel loop`.
static bool acc_end_matches(const Stmt *directive, const Stmt *end)
{
    if (!directive || directive->kind != STMT_ACC || directive->end ||
        directive->acc.leaves != end->acc.leaves)
        return false;
    return directive->acc.leaves ||
           g_str_has_prefix(directive->acc.name, end->acc.name + strlen("end "));
}

static void add_acc_end(Structure *structure, Stmt *stmt)
{
    const Frame *frame = top(structure);
    Stmt *previous = frame && open_body(frame)->count ? VEC_LAST(*open_body(frame)) : NULL;
    if (frame && acc_end_matches(frame->construct, stmt)) {
        frame->construct->end = stmt;
        pop(structure);
    } else if (previous && acc_end_matches(previous, stmt)) {
        previous->end = stmt;
    } else if (is_acc(previous, ACC_LOOP) && !previous->end && !stmt->acc.is_openmp &&
               text_equal(stmt->acc.name, "end loop")) {
        return; // of a combined construct, whose own end may follow
    } else {
        fail_unclosed(structure, stmt);
        return;
    }
    Stmt *ended = previous && previous->end == stmt ? previous : frame->construct;
    VEC_EACH (clause, stmt->acc.clauses)
        VEC_PUSH(ended->acc.clauses, *clause);
}

static void resolve_jump(Stmt *stmt)
{
    const char *name = stmt->jump.construct_name;
    Stmt *target = stmt->parent;
    while (target && !(name ? target->construct_name == name && target->kind != STMT_ELSE &&
                                  target->kind != STMT_CASE
                            : is_loop(target)))
        target = target->parent;
    stmt->jump.construct = target;
    if (name && !target)
        error_at(stmt_location(stmt), "no enclosing construct is named '%s'", name);
    else if (!target || (stmt->kind == STMT_CYCLE && !is_loop(target)))
        error_at(stmt_location(stmt), "'%s' must refer to an enclosing do loop", stmt->keyword);
}

// A `procedure` statement means something else in an interface block and among a type's bindings.
static void reclassify_procedure(const Frame *frame, Stmt *stmt)
{
    const Stmt *construct = frame->construct;
    if (!construct || stmt->kind != STMT_DECLARATION ||
        stmt->declaration.type->kind != SPEC_PROCEDURE)
        return;
    if (construct->kind == STMT_INTERFACE) {
        NameList names = {0};
        VEC_EACH (entity, stmt->declaration.entities)
            VEC_PUSH(names, (Name){entity->name, entity->name_span});
        stmt->kind = STMT_MODULE_PROCEDURE;
        stmt->names = names;
        return;
    }
    for (int i = construct->body.count - 1; i >= 0 && stmt->kind != STMT_BINDING; i--)
        if (construct->body.items[i]->kind == STMT_CONTAINS ||
            construct->body.items[i]->kind == STMT_BINDING)
            stmt->kind = STMT_BINDING;
}

// Constructs that hold only certain statements.
static bool may_hold(const Stmt *construct, const Stmt *stmt)
{
    switch (construct->kind) {
    case STMT_TYPE_DEFINITION:
        return stmt->kind == STMT_DECLARATION || stmt->kind == STMT_ATTRIBUTE ||
               stmt->kind == STMT_CONTAINS || stmt->kind == STMT_UNPARSED ||
               (stmt->kind >= STMT_SEQUENCE && stmt->kind <= STMT_FINAL);
    case STMT_INTERFACE:
        return stmt->kind == STMT_MODULE_PROCEDURE;
    case STMT_ENUM:
        return stmt->kind == STMT_ENUMERATOR;
    case STMT_SELECT_CASE:
    case STMT_SELECT_TYPE:
    case STMT_SELECT_RANK:
        return construct->branches.count;
    default:
        return stmt->kind != STMT_CONTAINS &&
               (construct->kind == STMT_BLOCK || stmt->kind > STMT_SCRATCH);
    }
}

static void add_to_body(Structure *structure, Stmt *stmt)
{
    if (!top(structure))
        open_unit(structure, NULL);
    const Frame frame = *top(structure);
    reclassify_procedure(&frame, stmt);
    const Unit *unit = frame.unit;
    bool only_declares = unit->kind != UNIT_PROGRAM && unit->kind < UNIT_SUBROUTINE;
    if (frame.construct ? !may_hold(frame.construct, stmt) : unit->contains != NULL)
        fail_unclosed(structure, stmt);
    else if (only_declares && stmt_is_executable(stmt))
        fail(structure, stmt_location(stmt),
             text_format("an executable statement cannot stand directly in %s", describe(&frame)));
    else if (unit->interface && (stmt_is_executable(stmt) || stmt->kind == STMT_CONTAINS))
        fail(structure, stmt_location(stmt), "an interface body can hold only declarations");
    if (structure->broken)
        return;
    if (stmt->kind == STMT_CONTAINS && !frame.construct) {
        frame.unit->contains = stmt;
        return;
    }
    stmt->parent = holder(&frame);
    VEC_PUSH(*open_body(&frame), stmt);
    Stmt *action = stmt->one_line ? stmt->body.items[0] : stmt;
    if ((action->kind == STMT_EXIT || action->kind == STMT_CYCLE) && !structure->suspect)
        resolve_jump(action);
    bool runs_on_device =
        stmt->kind == STMT_KERNEL_DO || is_acc(stmt, ACC_COMPUTE | ACC_LOOP | ACC_ATOMIC);
    if (runs_on_device || is_acc(stmt, ACC_DATA | ACC_HOST_DATA | OMP_BLOCK) ||
        (CONSTRUCTS[stmt->kind].name && !stmt->one_line)) {
        const bool target = frame.target || (is_acc(stmt, ACC_COMPUTE) && stmt->acc.is_openmp);
        push(structure, (Frame){frame.unit, stmt, frame.device || runs_on_device, target}, stmt);
        return;
    }
    top(structure)->target |=
        is_acc(stmt, ACC_ROUTINE) && stmt->acc.is_openmp && unit->kind >= UNIT_SUBROUTINE;
    close_governors(structure);
    close_labelled_loops(structure, stmt->label);
}

// nvfortran lets assignments stand between `!$cuf kernel do` and its loop, and runs them on the
// host. The directive moves below such a one, in the tree and in the source.
static void add_before_directive(Structure *structure, Stmt *assignment)
{
    Stmt *directive = top(structure)->construct;
    StmtList *body = open_body(top(structure) - 1);
    assignment->parent = directive->parent;
    VEC_LAST(*body) = assignment;
    VEC_PUSH(*body, directive);

    SourceStatement **statements = structure->source->statements.items;
    SourceStatement *moved = statements[directive->source->index];
    SourceStatement *passed = statements[assignment->source->index];
    statements[passed->index = moved->index] = passed;
    statements[moved->index = assignment->source->index + 1] = moved;
    moved->first_line = moved->last_line = passed->last_line;
}

// Any procedure may turn out to run on the device, so its `!$omp atomic` enters the tree. Not so
// the second of a pair, as in `!$acc atomic` beside `!$omp atomic`, nor a conditional form.
static bool is_atomic_kept(const Structure *structure, const Stmt *stmt)
{
    const Frame *frame = top(structure);
    if (!frame)
        return false;
    if (is_acc(stmt, ACC_END))
        return acc_end_matches(frame->construct, stmt) ||
               (open_body(frame)->count && acc_end_matches(VEC_LAST(*open_body(frame)), stmt));
    VEC_EACH (clause, stmt->acc.clauses)
        if (text_equal(clause->name, "compare"))
            return false;
    const Source *source = structure->source;
    const int next = stmt->source->index + 1;
    return !is_acc(frame->construct, ACC_ATOMIC) && next < source->statements.count &&
           *source->statements.items[next]->text != '!';
}

// An OpenMP construct that starts with a `block` ends with it, and needs no end directive.
static void close_strict_blocks(Structure *structure, const Stmt *next)
{
    for (const Stmt *open; top(structure) && (open = top(structure)->construct); pop(structure))
        if (!is_acc(open, ACC_COMPUTE | ACC_DATA | OMP_BLOCK) || !open->acc.is_openmp ||
            open->body.count != 1 || open->body.items[0]->kind != STMT_BLOCK ||
            (is_acc(next, ACC_END) && acc_end_matches(open, next)))
            return;
}

void structure_add(Structure *structure, Stmt *stmt)
{
    close_strict_blocks(structure, stmt);
    // An unroll directive lends its settings to a loop that follows, and stays out of the tree.
    const Loop *unroll = structure->unroll;
    structure->unroll = is_loop(stmt) && stmt->loop->unroll ? stmt->loop : NULL;
    if (structure->unroll)
        return;
    if (unroll && is_loop(stmt)) {
        stmt->loop->unroll = true;
        stmt->loop->unroll_count = unroll->unroll_count;
    }
    if (stmt->kind == STMT_IGNORE_TKR && structure_place(structure) != PLACE_BODY)
        return;
    if (stmt->kind == STMT_ACC && stmt->acc.is_openmp && !is_for_target(&stmt->acc) &&
        !(stmt->acc.leaves & LEAF_ATOMIC && is_atomic_kept(structure, stmt)) &&
        !structure_in_target(structure)) {
        if (top(structure))
            VEC_PUSH(top(structure)->unit->host_directives, stmt);
        return;
    }
    const Stmt *open = top(structure) ? top(structure)->construct : NULL;
    if (top_is(structure, STMT_KERNEL_DO) && stmt->kind == STMT_ASSIGNMENT &&
        stmt->assignment.target->kind == EXPR_NAME &&
        stmt->source->index == open->source->index + 1)
        add_before_directive(structure, stmt);
    else if ((governs_loop(open) && !is_loop(stmt)) ||
             (governs_statement(open) && stmt->kind != STMT_ASSIGNMENT))
        fail_lone_directive(structure);
    else if (stmt->kind == STMT_HEADING)
        add_heading(structure, stmt);
    else if (stmt->kind == STMT_MODULE_PROCEDURE && !top_is(structure, STMT_INTERFACE))
        add_separate_procedure(structure, stmt);
    else if (stmt->kind == STMT_END)
        add_end(structure, stmt);
    else if (stmt->kind == STMT_ELSE || stmt->kind == STMT_ELSEWHERE || stmt->kind == STMT_CASE)
        add_branch(structure, stmt);
    else if (is_acc(stmt, ACC_END))
        add_acc_end(structure, stmt);
    else if (is_acc(stmt, ACC_ROUTINE) && stmt->acc.arguments.count &&
             structure_place(structure) != PLACE_BODY)
        VEC_PUSH(structure->waiting, stmt);
    else
        add_to_body(structure, stmt);
}

void structure_finish(Structure *structure)
{
    const Frame *frame = top(structure);
    if (!frame || structure->broken)
        return;
    if (governs_loop(frame->construct) || governs_statement(frame->construct))
        fail_lone_directive(structure);
    else
        fail(structure, frame_location(frame),
             text_format("the file ends inside %s; expected %s", describe(frame),
                         describe_end(frame)));
}
