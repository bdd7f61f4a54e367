// The one temporary folder of a run. It is made on first use, and it goes however cufc ends.
#ifndef CUFC_DRIVER_TOOLS_WORKSPACE_H
#define CUFC_DRIVER_TOOLS_WORKSPACE_H

const char *workspace_folder(void);

// A path in the folder that no other call, in any process, returns. It ends in `name`, reduced to
// characters that are safe for every tool.
const char *workspace_path(const char *name);

// A tool's messages, with those paths cut down to their names.
const char *workspace_plain_names(const char *text);

// Called in a child process, so that it is stopped if cufc ends first.
void workspace_join(void);

// Stops any children and removes the folder.
void workspace_close(void);

#endif
