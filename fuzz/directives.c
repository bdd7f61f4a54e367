// Fuzzes the grammar and the table of clauses, on words that blanks separate. The first byte
// chooses the language.
#include "base/text.h"
#include "harness.h"
#include "sema/directives/rules.h"

#include <stdlib.h>

void fuzz(const char *text, size_t length)
{
    DirectiveTokenList tokens = {0};
    for (size_t at = 1, end; at < length; at = end) {
        const bool is_word = g_ascii_isalpha(text[at]);
        for (end = at + 1;
             is_word && end < length && (g_ascii_isalnum(text[end]) || text[end] == '_');)
            end++;
        if (g_ascii_isgraph(text[at]))
            VEC_PUSH(tokens, (DirectiveToken){text_copy(text + at, end - at), .is_word = is_word});
    }
    const unsigned choice = length ? (unsigned char)text[0] : 0;
    Directive directive = parse_directive(tokens, choice % 3, choice / 3 % 2);
    if (directive.error || !check_directive_name(&directive, (Location){0}))
        return;
    normalise_clauses(&directive);
    VEC_EACH (clause, directive.clauses) {
        check_clause(&directive, clause);
        VEC_EACH (argument, clause->arguments)
            if (argument->first >= argument->end || argument->end > tokens.count)
                abort();
    }
}
