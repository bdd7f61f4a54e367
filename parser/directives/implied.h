// Adds to a syntax tree the OpenACC that the program implies but does not spell out.
#ifndef CUFC_PARSER_DIRECTIVES_IMPLIED_H
#define CUFC_PARSER_DIRECTIVES_IMPLIED_H

#include "parser/fortran/ast.h"

// For -stdpar: puts `!$acc parallel loop` above each outermost do concurrent of host code, in the
// source too. Returns the tree of the result.
SyntaxTree *imply_acc_loops(SyntaxTree *tree, Source *source);

// Whether it is `parallel`, `kernels`, `serial` or `region`, alone or with `loop`.
bool is_acc_compute(const Stmt *stmt);

#endif
