// The position that the flex scanner shares with the recogniser of keywords.
#ifndef CUFC_LEXER_FORTRAN_CURSOR_H
#define CUFC_LEXER_FORTRAN_CURSOR_H

typedef struct {
    const char *text;
    int length;
    int buffered;    // how much of the text flex has taken
    int begin, next; // the last token
} Cursor;

#endif
