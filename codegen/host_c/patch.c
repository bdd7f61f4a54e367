// Takes the annotations and the device code out of the host's text, and puts launches in.
#include "codegen/host_c/patch.h"

#include "base/text.h"
#include "codegen/host_c/edits.h"

#include <string.h>

static const char *const CUDA_SPECIFIERS[] = {
    "__global__", "__device__", "__host__", "__shared__", "__constant__", "__managed__", NULL,
};

static bool is_only_on_device(const CSymbol *symbol)
{
    return symbol->kind == C_SYMBOL_FUNCTION ? c_is_device_only(symbol)
                                             : (symbol->flags & C_SPEC_SHARED) != 0;
}

static void replace_body_by_stop(CEdits *edits, const CSymbol *function)
{
    CSpan body = function->definition->body->span;
    CCode code = c_new_code(body.first);
    c_line(&code, "{");
    VEC_EACH (parameter, function->parameters)
        if (!(*parameter)->is_unnamed)
            c_line(&code, "(void)%s;", (*parameter)->name);
    c_line(&code, "cufc_c_device_only(%s, %s);", c_quoted_site(function->token),
           c_quoted(function->name));
    c_line(&code, "}");
    c_replace(edits, body, c_finish_code(&code));
}

// Exporters; and a mention of each static name, which may have had no other use than in device
// code.
static const char *closing_code(const CLowered *lowered)
{
    CCode code = c_new_code(&VEC_LAST(lowered->program->unit->source->tokens));
    VEC_EACH (argument, lowered->exports)
        c_write_exporter(&code, *argument);
    c_write_declared_data(&code, lowered);
    c_line(&code, "static __inline__ __attribute__((__unused__)) void cufc_mentions(void) {");
    VEC_EACH (item, lowered->program->globals) {
        const CSymbol *symbol = *item;
        if ((symbol->flags & C_SPEC_STATIC) && symbol->references.count > 0 &&
            !symbol->token->is_system && !is_only_on_device(symbol))
            c_line(&code, "(void)&%s;", symbol->name);
    }
    c_line(&code, "}");
    return c_finish_code(&code);
}

// A loop that other compilers share out by OpenMP or OpenACC is no longer there to take a
// directive.
static void drop_lines_before(CEdits *edits, CSpan span)
{
    for (const CToken *line = span.first - 1; c_is_whole_line(line); line--)
        if (line->kind != C_TOKEN_DIRECTIVE)
            c_replace(edits, (CSpan){line, line}, "");
}

static void leave_to_one_thread(CEdits *edits, CSpan span)
{
    for (const CToken *token = span.first; token < span.last; token++)
        if (token->kind == C_TOKEN_PARALLEL)
            c_replace(edits, (CSpan){token, token}, "");
    CCode code = c_new_code(span.first);
    c_line(&code, "#pragma omp single");
    c_surround(edits, span, c_finish_code(&code), "");
}

// The host compiler gets OpenMP's own directives, but for those of a target region that are not
// atomic.
static void drop_pragmas(CEdits *edits, const CUnit *unit)
{
    GHashTable *kept = arena_table();
    VEC_EACH (each, unit->directives) {
        const CStmt *statement = *each;
        const Directive *directive =
            statement->kind == C_STMT_DIRECTIVE ? &statement->pragma->directive : NULL;
        if (directive && directive->is_openmp && !is_for_target(directive) &&
            (!statement->region || directive->roles & ACC_ATOMIC))
            g_hash_table_add(kept, statement->pragma);
    }
    VEC_EACH (each, unit->pragmas) { // the first token stands for the whole line
        const CPragma *pragma = *each;
        const CSpan line = {pragma->span.first, pragma->span.first};
        if (!g_hash_table_contains(kept, pragma))
            c_replace(edits, line, "");
        else if (pragma->is_chosen)
            c_replace(
                edits, line,
                text_format("#pragma omp %s", c_span_text((CSpan){pragma->tokens.items[0],
                                                                  VEC_LAST(pragma->tokens) - 1})));
    }
}

static void patch_directives(CEdits *edits, const CLowered *lowered)
{
    GHashTable *launches = arena_table();
    VEC_EACH (launch, lowered->launches) // of two versions, the second leads to the first
        g_hash_table_insert(launches, (void *)(*launch)->region, *launch);
    VEC_EACH (each, lowered->program->unit->directives) {
        const CStmt *directive = *each;
        if (c_roles(directive) & ACC_COMPUTE) {
            drop_lines_before(edits, directive->span);
            c_patch_construct(edits, g_hash_table_lookup(launches, directive->region));
        } else if (c_roles(directive) && c_is_construct(directive->region)) {
            c_patch_inner_directive(edits, directive);
        } else if (c_roles(directive) && !directive->pragma->is_in_device_code) {
            c_patch_directive(edits, directive);
        }
    }
}

// Of all the pieces of text that go into a launch, only the finished code is kept.
static void patch_launch(CEdits *edits, const CLaunch *launch)
{
    CSpan span =
        launch->kernel ? launch->kernel->definition->body->span : launch->region->statement->span;
    if (!launch->kernel)
        drop_lines_before(edits, span);
    text_set_passing(true);
    const char *code = launch->kernel ? c_kernel_stub(launch) : c_loop_code(edits, launch);
    text_set_passing(false);
    c_replace(edits, span, text_copy(code, strlen(code)));
    arena_release_passing();
}

// Smaller edits come first, because larger ones quote or overwrite them.
const char *c_patch_host(const CLowered *lowered)
{
    const CProgram *program = lowered->program;
    const CSource *source = program->unit->source;
    CEdits edits = {source, NEW_ARRAY(const char *, source->tokens.count)};
    drop_pragmas(&edits, program->unit);
    VEC_EACH (token, source->tokens)
        if (c_token_is(token, "__launch_bounds__"))
            c_replace(&edits, (CSpan){token, c_closing(token)}, "");
        else if (token->kind == C_TOKEN_DEFINITION ||
                 (token->kind == C_TOKEN_WORD && g_strv_contains(CUDA_SPECIFIERS, token->text)))
            c_replace(&edits, (CSpan){token, token}, "");
    // Launches take the addresses of variables, so none may be `register`.
    const CSymbol *previous = NULL;
    VEC_EACH (launch, lowered->launches) {
        const CSymbol *function =
            (*launch)->kernel ? (*launch)->kernel : (*launch)->region->function;
        CSpan span = function->definition->span;
        for (const CToken *token = span.first; function != previous && token <= span.last; token++)
            if (c_token_is(token, "register"))
                c_replace(&edits, (CSpan){token, token}, "");
        previous = function;
    }
    VEC_EACH (directive, program->unit->directives)
        if (c_roles(*directive) & ACC_HOST_DATA)
            c_rename_device_data(&edits, *directive);
    c_patch_entities(&edits, lowered);
    VEC_EACH (launch, program->launches)
        c_patch_chevrons(&edits, *launch);
    VEC_EACH (launch, lowered->launches)
        if (!c_is_construct((*launch)->region))
            patch_launch(&edits, *launch);
    patch_directives(&edits, lowered);
    VEC_EACH (region, program->regions)
        if (c_is_met_by_team(source, (*region)->statement))
            leave_to_one_thread(&edits, (*region)->statement->span);
    c_patch_stretches(&edits, lowered->unit);
    VEC_EACH (function, lowered->device_bound)
        replace_body_by_stop(&edits, *function);
    VEC_EACH (declaration, program->annotated)
        if ((*declaration)->declarators.count > 0 &&
            is_only_on_device((*declaration)->declarators.items[0]->symbol))
            c_replace(&edits, (*declaration)->span, "");
    VEC_EACH (symbol, program->globals)
        if ((*symbol)->definition && is_only_on_device(*symbol))
            c_replace(&edits, (*symbol)->definition->span, "");
    return g_string_append(c_apply_edits(&edits), closing_code(lowered))->str;
}
