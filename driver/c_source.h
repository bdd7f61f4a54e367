// Runs the host's preprocessor on C, C++ and CUDA C sources.
#ifndef CUFC_DRIVER_C_SOURCE_H
#define CUFC_DRIVER_C_SOURCE_H

#include "driver/build.h"

// The preprocessed text, with line markers; empty after an error, which is reported.
const char *c_preprocess(const Build *build, const Input *input);

// Likewise, but with the macro definitions and cufc's declarations for annotated C. Reports
// only under --emit: it gives the preprocessor's `messages`, and NULL if that failed.
const char *c_preprocess_for_translation(const Build *build, const Input *input,
                                         const char **messages);

// Preprocesses text that brings its own macro definitions.
const char *c_expand_pragmas(const Build *build, const char *text);

// The user's files that preprocessed text came from, but for the source itself.
StringList c_included_files(const Build *build, const char *preprocessed, const Input *input);

#endif
