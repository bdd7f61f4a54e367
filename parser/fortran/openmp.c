// Reads OpenMP directives out of the comments of a source file, and pairs them with their ends.
#include "parser/fortran/openmp.h"

#include "base/text.h"
#include "lexer/fortran/characters.h"

#include <string.h>

enum { END = 1 << 8, SECTION = 1 << 9, OTHER = 1 << 10 };

typedef struct {
    const char *text;
    unsigned meaning;
} Word;

// Blanks between a name's words are optional, so the first that fits is taken.
static const Word name_words[] = {
    {"end", END},
    {"parallel", OMP_PARALLEL},
    {"target", OMP_TARGET},
    {"teams", OMP_TARGET},
    {"distribute", OMP_LOOP},
    {"do", OMP_LOOP | OMP_SHARED_LOOP},
    {"simdlen", OTHER},
    {"simd", OMP_LOOP},
    {"loop", OMP_LOOP},
    {"taskloop", OMP_LOOP | OMP_TASK},
    {"taskgroup", OTHER},
    {"taskwait", OTHER},
    {"taskyield", OTHER},
    {"task", OMP_TASK},
    {"sections", OMP_SECTIONS},
    {"section", SECTION},
    {"workshare", OMP_WORKSHARE},
    {"single", OMP_SINGLE},
    {"scope", OMP_SINGLE},
    {"master", 0},
    {"masked", 0},
    {"", OTHER},
};

static const Word clause_words[] = {
    {"private", OMP_PRIVATE},
    {"firstprivate", OMP_COPY_IN},
    {"copyin", OMP_COPY_IN},
    {"lastprivate", OMP_COPY_OUT},
    {"copyprivate", OMP_COPY_OUT},
    {"reduction", OMP_REDUCTION},
    {"default", OMP_DEFAULT},
    {"collapse", OMP_COLLAPSE},
    {"ordered", OMP_COLLAPSE},
    {"shared", OMP_SHARED},
    {"if", OMP_VALUE},
    {"num_threads", OMP_VALUE},
    {"", OMP_OTHER_CLAUSE},
};

static const Word *word_at(const Word *words, const char *text)
{
    while (g_ascii_strncasecmp(text, words->text, strlen(words->text)) != 0)
        words++;
    return words;
}

// What follows the sentinel, or NULL for any other line.
static const char *after_sentinel(const Source *source, const SourceLine *line)
{
    const char *start = skip_blanks(line->text);
    bool is_comment = *start == '!' || (source->fixed_form && start == line->text && *start &&
                                        strchr("cC*", *start));
    return is_comment && g_ascii_strncasecmp(start + 1, "$omp", 4) == 0 ? start + 5 : NULL;
}

typedef struct {
    OmpConstruct *directive;
    GHashTable *operands;
    OmpClause clause;
    int depth; // of parentheses
    bool is_named, is_continued;
} Reader;

static void add_name(Reader *reader, OmpItem item, bool is_component)
{
    const bool is_operand = item.clause == OMP_OTHER_CLAUSE || item.clause == OMP_VALUE;
    const bool is_read = item.clause == OMP_VALUE && reader->depth == 1 && !is_component;
    if (is_operand)
        g_hash_table_add(reader->operands, (void *)item.name);
    if (is_operand ? is_read : item.clause != OMP_SHARED)
        VEC_PUSH(reader->directive->items, item);
}

static void read_line(Reader *reader, const SourceLine *line, const char *next)
{
    OmpConstruct *directive = reader->directive;
    while (*next && *next != '!') {
        if (!is_blank(*next))
            reader->is_continued = *next == '&';
        const Word *word = reader->is_named ? NULL : word_at(name_words, next);
        if (!is_name_start(*next)) {
            reader->depth += (*next == '(') - (*next == ')');
            next++;
        } else if (word && word->meaning != OTHER) {
            directive->leaves |= word->meaning;
            next += strlen(word->text);
        } else {
            const char *name = next;
            next = skip_name(next);
            reader->is_named = true;
            Location at = line->at;
            at.column = (int)(name - line->text) + 1;
            const char *lower = intern(arena_adopt(g_ascii_strdown(name, next - name), g_free));
            if (reader->depth == 0)
                reader->clause = word_at(clause_words, name)->meaning;
            else
                add_name(reader, (OmpItem){reader->clause, lower, at}, name[-1] == '%');
            directive->has_nest |= reader->clause == OMP_COLLAPSE;
        }
    }
}

OmpConstructList parse_openmp(const Source *source, GHashTable *operands)
{
    OmpConstructList directives = {0}, constructs = {0}, open = {0};
    Reader reader = {0};
    for (int index = 0; index < source->lines.count; index++) {
        const char *text = after_sentinel(source, &source->lines.items[index]);
        if (!text)
            continue;
        if (source->fixed_form)
            reader.is_continued = reader.directive && *text && !is_blank(*text) && *text != '0';
        if (!reader.is_continued) {
            reader = (Reader){.directive = NEW(OmpConstruct), .operands = operands};
            reader.directive->first_line = index;
            VEC_PUSH(directives, reader.directive);
        }
        reader.directive->last_line = index;
        read_line(&reader, &source->lines.items[index], text + (source->fixed_form && *text));
    }
    VEC_EACH (each, directives) {
        OmpConstruct *directive = *each;
        if (directive->leaves & OMP_TARGET && !(directive->leaves & OMP_LOOP))
            continue;
        if (directive->leaves && !(directive->leaves & (END | SECTION))) {
            VEC_PUSH(constructs, directive);
            VEC_PUSH(open, directive);
            continue;
        }
        // A loop needs no end directive, so any that are still open within are passed over.
        unsigned leaves = directive->leaves == SECTION ? OMP_SECTIONS : directive->leaves & ~END;
        int position = open.count - 1;
        while (position >= 0 &&
               (leaves & OMP_SECTIONS ? !(open.items[position]->leaves & OMP_SECTIONS)
                                      : open.items[position]->leaves != leaves))
            position--;
        if (position < 0)
            continue;
        OmpConstruct *construct = open.items[position];
        open.count = position + (directive->leaves == SECTION);
        if (directive->leaves == SECTION) {
            VEC_PUSH(construct->sections, directive->last_line);
            continue;
        }
        construct->end_first_line = directive->first_line;
        construct->end_last_line = directive->last_line;
        VEC_EACH (item, directive->items)
            VEC_PUSH(construct->items, *item);
    }
    return constructs;
}
