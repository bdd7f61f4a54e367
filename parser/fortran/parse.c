// Parses a source one statement at a time, and decides what becomes of those that do not parse.
//
// The host compiler is the judge of host code: it may know an extension that this grammar lacks.
// So a syntax error is reported here only if that compiler could never give a useful answer.
#include "parser/fortran/parse.h"

#include "base/arena.h"
#include "base/text.h"
#include "lexer/fortran/characters.h"
#include "parser/fortran/build.h"
#include "parser/fortran/structure.h"

#include <string.h>

static const char *const CUDA_WORDS[] = {"attributes", "constant", "device",  "managed", "pinned",
                                         "shared",     "texture",  "unified", NULL};

// Chevrons, a directive, or a CUDA attribute before any `::`.
static bool looks_like_cuda(Parser *parser)
{
    const int first = parser->tokens.count ? parser->tokens.items[0].kind : 0;
    bool in_attributes =
        first == TOKEN_TYPE_WORD || first == TOKEN_ATTRIBUTE || first == TOKEN_HEADING;
    VEC_EACH (token, parser->tokens) {
        in_attributes &= token->kind != TOKEN_COLONS;
        if (token->kind == TOKEN_CHEVRONS_OPEN || token->kind == TOKEN_CHEVRONS_CLOSE ||
            (in_attributes && g_strv_contains(CUDA_WORDS, word_at(parser, token->span))))
            return true;
    }
    return *parser->source->text == '!';
}

static void add_unparsed(Structure *structure, Parser *parser)
{
    if (parser->tokens.count && parser->tokens.items[0].kind == TOKEN_UNROLL)
        return; // only a hint, in some compiler's own syntax
    if (skip_words(parser->source->text, "!$omp") && !parser->has_cuda_syntax &&
        !structure_in_target(structure))
        return; // the host compiler's
    Stmt *stmt = new_stmt(parser, STMT_UNPARSED);
    stmt->span = (Span){0, parser->source->length};
    stmt->unparsed.cause =
        parser->beyond_limits ? parser->error : text_format("syntax error: %s", parser->error);
    stmt->unparsed.at = source_location(parser->source, parser->error_offset);
    VEC_EACH (token, parser->tokens)
        if (token->kind == TOKEN_NAME)
            VEC_PUSH(stmt->unparsed.names, name_at(parser, token->span));
    stmt->label = parser->source->label;
    bool report =
        parser->beyond_limits || structure_in_device_code(structure) || looks_like_cuda(parser);
    if (report)
        error_at(stmt->unparsed.at, "%s", stmt->unparsed.cause);
    if (!structure->suspect || report) {
        structure->suspect = stmt;
        structure->suspect_reported = report;
    }
    structure_add(structure, stmt);
}

SyntaxTree *parse_source(Source *source)
{
    Structure structure = {.tree = NEW(SyntaxTree), .source = source};
    Tokenizer *tokenizer = tokenizer_new();
    GString *word = text_buffer();
    structure.tree->source = source;
    for (int i = 0, open_structures = 0; i < source->statements.count && !structure.broken; i++) {
        SourceStatement *statement = source->statements.items[i];
        Parser parser = {.source = statement, .word = word};
        parser.tokens =
            tokenize(tokenizer, statement, structure_place(&structure), source->fixed_form);
        // DEC's structures are gfortran's to read: their fields must not pass for variables.
        open_structures -= open_structures && skip_words(statement->text, "end structure");
        if (open_structures)
            reject(&parser, (Span){0}, "a structure is not supported here; use a derived type");
        Stmt *stmt = parse_statement(&parser);
        open_structures +=
            skip_words(statement->text, open_structures ? "structure" : "structure /") && !stmt;
        structure.tree->requires_unified_memory |= parser.requires_unified_memory;
        structure.tree->has_cuda_syntax |= parser.has_cuda_syntax;
        if (stmt) {
            stmt->label = statement->label;
            structure_add(&structure, stmt);
        } else {
            add_unparsed(&structure, &parser);
        }
    }
    structure_finish(&structure);
    return structure.tree;
}
