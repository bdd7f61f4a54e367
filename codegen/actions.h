// The runtime's names for what a data clause asks for, in either host language.
#ifndef CUFC_CODEGEN_ACTIONS_H
#define CUFC_CODEGEN_ACTIONS_H

#include "parser/directives/directive.h"

// Joins the name of each DataAction, after `prefix`. Returns `none` if the runtime knows of none.
const char *spell_actions(unsigned actions, const char *prefix, const char *joiner,
                          const char *none);

// The queue for a target construct with `nowait`, or NULL for any other directive.
const char *spell_task_queue(const Directive *directive, const char *prefix);

#endif
