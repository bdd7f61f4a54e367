// Finds the user's line where generated code gives none, from the call stack and the program's
// debugging information. Any thread may call these.
#ifndef CUFC_CHECK_CALLERS_H
#define CUFC_CHECK_CALLERS_H

typedef struct cufc_caller cufc_caller;

// The calling thread's stack, which takes microseconds. Equal stacks have one address, and last.
cufc_caller *cufc_caller_now(void);
// The stack of one frame that a return address stands for.
cufc_caller *cufc_caller_at(void *return_address);

// The "file:line" of the innermost frame that is the user's, or null if no frame has a line. The
// first call for a stack runs addr2line.
const char *cufc_site_of(cufc_caller *caller);

#endif
