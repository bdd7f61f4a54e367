// OpenMP's context selectors, by which `metadirective` and `declare variant` choose.
#ifndef CUFC_PARSER_DIRECTIVES_SELECTORS_H
#define CUFC_PARSER_DIRECTIVES_SELECTORS_H

#include "parser/directives/directive.h"

// Where the choice is made, as DirectiveLeaves. With LEAF_TARGET, the code runs on the device.
typedef struct {
    unsigned enclosing; // the constructs that are known to be round it
    unsigned possible;  // those that may be as well
} SelectorContext;

typedef struct {
    bool holds;
    int64_t score;       // the highest is chosen
    const char *unknown; // a trait that cannot be judged at compile time, or NULL
} Selection;

// The tokens from `first` up to `end` are a list such as `device={kind(gpu)}, user={condition(1)}`.
Selection judge_selectors(DirectiveTokenList tokens, int first, int end, SelectorContext context);

// The tokens of the directive that a metadirective stands for, which may be none.
typedef struct {
    int first, end;
    const char *unknown; // as above
} ChosenDirective;

// `tokens` start with the word `metadirective`.
ChosenDirective choose_directive(DirectiveTokenList tokens, SelectorContext context);

#endif
