// What every step of one command shares, and what a source becomes on its way to an object.
#ifndef CUFC_DRIVER_BUILD_H
#define CUFC_DRIVER_BUILD_H

#include "codegen/host_fortran/host.h"
#include "driver/tools/toolchain.h"

typedef struct {
    const Options *options;
    const Toolchain *tools;
} Build;

typedef struct {
    const Input *input;
    const char *host_text, *host_suffix;
    StringList host_flags;    // what this text needs beyond the usual
    const char *device_text;  // NULL without device code
    bool needs_device_link;   // the device code must be relocatable
    bool uses_cuda;           // so the object belongs to one back end
    StringList modules_used;  // by name
    StringList prerequisites; // included files and modules
    LinkageList linkages;
    StringList renames;    // of symbols, as "old=new"
    StringList starters;   // see HostCode
    StringList inlined;    // see inlined_versions()
    SummaryList summaries; // to be written once the file has compiled
} Translation;

#endif
