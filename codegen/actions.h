// The runtime's names for what a data clause asks for, in either host language.
#ifndef CUFC_CODEGEN_ACTIONS_H
#define CUFC_CODEGEN_ACTIONS_H

// Joins the name of each DataAction, after `prefix`. Returns `none` if the runtime knows of none.
const char *spell_actions(unsigned actions, const char *prefix, const char *joiner,
                          const char *none);

#endif
