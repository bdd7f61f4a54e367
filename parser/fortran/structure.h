// Matches a sequence of statements into constructs and program units.
#ifndef CUFC_PARSER_FORTRAN_STRUCTURE_H
#define CUFC_PARSER_FORTRAN_STRUCTURE_H

#include "lexer/fortran/token.h"
#include "parser/fortran/ast.h"

// An open unit or construct.
typedef struct {
    Unit *unit;
    Stmt *construct; // NULL in the unit's own frame
    bool device;     // its statements run on the device
    bool target;     // they are in OpenMP's target region, or in a procedure with `declare target`
} Frame;

typedef struct {
    SyntaxTree *tree;
    Source *source;
    VEC(Frame) frames;
    StmtList waiting;    // `!$acc routine(name)` before any unit
    const Loop *unroll;  // of the directive just before
    const Stmt *suspect; // the unit's first unparsed statement, a likely cause of any mismatch
    bool suspect_reported;
    bool broken; // after one mismatch, more would only mislead
} Structure;

StatementPlace structure_place(const Structure *structure);
bool structure_in_device_code(const Structure *structure);
bool structure_in_target(const Structure *structure); // OpenMP's

void structure_add(Structure *structure, Stmt *stmt);

// Reports whatever is still open at the end of the source.
void structure_finish(Structure *structure);

#endif
