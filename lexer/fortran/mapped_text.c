// Text with a piecewise map to source locations.
#include "lexer/fortran/mapped_text.h"

#include "base/arena.h"
#include "base/text.h"

#include <string.h>

static Location piece_location(const Piece *piece, int offset)
{
    Location at = piece->at;
    if (!piece->from_macro)
        at.column += offset - piece->offset;
    return at;
}

// The last piece that starts at or before `offset`.
static const Piece *piece_holding(const PieceList *pieces, int offset)
{
    int low = 0, high = pieces->count - 1;
    while (low < high) {
        int middle = (low + high + 1) / 2;
        if (pieces->items[middle].offset <= offset)
            low = middle;
        else
            high = middle - 1;
    }
    return &pieces->items[low];
}

Location line_location(const SourceLine *line, int offset)
{
    Piece whole = {.at = line->at};
    return piece_location(line->pieces.count ? piece_holding(&line->pieces, offset) : &whole,
                          offset);
}

void mapped_add(MappedText *mapped, const char *text, int length, Location at, bool from_macro)
{
    if (length <= 0)
        return;
    const Piece *last = mapped->pieces.count ? &VEC_LAST(mapped->pieces) : NULL;
    Location next = last ? piece_location(last, (int)mapped->text->len) : at;
    if (!last || last->from_macro != from_macro || next.column != at.column ||
        next.line != at.line || next.file != at.file || next.origin != at.origin)
        VEC_PUSH(mapped->pieces, (Piece){(int)mapped->text->len, from_macro, at});
    g_string_append_len(mapped->text, text, length);
}

void mapped_copy(MappedText *mapped, const SourceLine *line, int begin, int end)
{
    if (!line->pieces.count) {
        mapped_add(mapped, line->text + begin, end - begin, line_location(line, begin), false);
        return;
    }
    for (const Piece *piece = piece_holding(&line->pieces, begin); begin < end; piece++) {
        int stop = piece == &VEC_LAST(line->pieces) ? end : MIN(end, piece[1].offset);
        mapped_add(mapped, line->text + begin, stop - begin, piece_location(piece, begin),
                   piece->from_macro);
        begin = stop;
    }
}

void mapped_insert(MappedText *mapped, const char *text)
{
    g_string_append(mapped->text, text);
}

SourceLine mapped_take(MappedText *mapped)
{
    int count = mapped->pieces.count;
    SourceLine line = {.text = text_copy(mapped->text->str, mapped->text->len),
                       .length = (int)mapped->text->len,
                       .pieces = {NEW_ARRAY(Piece, count), count, count}};
    if (count) {
        memcpy(line.pieces.items, mapped->pieces.items, sizeof(Piece) * (size_t)count);
        line.at = line.pieces.items[0].at;
    }
    mapped_clear(mapped);
    return line;
}

void mapped_clear(MappedText *mapped)
{
    g_string_truncate(mapped->text, 0);
    mapped->pieces.count = 0;
}
