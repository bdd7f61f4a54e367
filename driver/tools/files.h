// Paths, and outputs that appear whole or not at all. Failures to write are reported.
#ifndef CUFC_DRIVER_TOOLS_FILES_H
#define CUFC_DRIVER_TOOLS_FILES_H

#include "base/vector.h"

#include <glib.h>
#include <stdbool.h>

const char *path_folder(const char *path);
const char *path_name(const char *path);

const char *path_absolute(const char *path);

// `folder/name`, or just `name` in the current folder.
const char *path_join(const char *folder, const char *name);

// The path with `suffix`, which has its dot, in place of its own.
const char *path_with_suffix(const char *path, const char *suffix);

bool path_is_shared_library(const char *path);

bool file_exists(const char *path);
bool file_is_same(const char *left, const char *right);

// NULL if it cannot be read. `length` may be NULL.
const char *file_read(const char *path, size_t *length);

// Searches any file for `opening`, and returns the rest of each line that has it.
StringList file_lines_after(const char *path, const char *opening);

bool file_write(const char *path, const char *text);
bool file_write_bytes(const char *path, const char *bytes, size_t length);

// Keeps the time of a file that already has these contents.
bool file_write_if_changed(const char *path, const char *text);

// Moves a finished file out of the workspace.
bool file_publish(const char *finished, const char *path);

// Removes what an earlier run left at an output's path.
void file_discard(const char *path);

bool folder_make(const char *path);

// The paths of what a folder holds.
StringList folder_contents(const char *path);

#endif
