// The state of host patching, and the means of adding code round the statement being patched.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_PATCHER_H
#define CUFC_CODEGEN_HOST_FORTRAN_PATCHER_H

#include "base/text.h"
#include "codegen/host_fortran/host.h"
#include "codegen/host_fortran/text/edits.h"
#include "sema/fortran/extensions/fixes.h"
#include "sema/fortran/host/host.h"

typedef struct {
    const char *opening, *closing;
} Layer;

// A generated variable that takes the place of some of the user's data.
typedef struct {
    const char *original, *name;
    int layer;
    bool is_copied_back;
} StandIn;

// What is being added round one statement.
typedef struct Frame {
    const Stmt *stmt;
    const Stmt *anchor; // what the layers enclose: the statement, or its where or forall
    Scope *scope;
    bool is_specification;      // so no code can go round it
    bool repeats_operands;      // generated code names them more than once
    bool may_change_subscripts; // the statement may, before a host copy goes back
    bool in_implied_do;         // where code round the statement would not see the index
    bool is_deferred;           // these bounds of a local device array move to its allocation
    bool stages_everything;     // in where and forall, which work on host copies of device arrays
    VEC(Layer) layers;          // outermost first
    VEC(StandIn) stand_ins;
    struct Frame *outer;
} Frame;

// What is gathered over the whole file.
typedef struct {
    GHashTable *noted; // whatever must be dealt with only once
    GHashTable *boxed; // elements in host loops, with the names of the host copies that hold them
    LinkageList linkages;
    StringList renames, flags, starters;
    int names_made, labels_tried;
    bool has_layers; // so generated blocks may hold the first mention of a name
} FileState;

struct Patcher {
    const Lowering *lowering;
    const HostOptions *options;
    Edits *edits;
    Frame *frame;
    FileState *file;
    bool uses_cuda; // as in Program
    int true_value; // likewise

    // Of the program unit being patched.
    StringList uses;         // the use statements to add
    StringList declarations; // likewise
    bool is_dual;            // it also runs on the device, but all its data is the host's here
    bool is_pure;
    bool is_in_element_loop;
};

// Starts on a statement's expressions; frame_end() then adds the layers that they asked for.
void frame_begin(Patcher *patcher, Frame *frame, const Stmt *stmt);
void frame_end(Patcher *patcher);

// Adds lines round the statement, inside those added earlier. Returns the layer's position.
int add_layer(Patcher *patcher, const char *opening, const char *closing);

// Lines with a frame's layers round them, for a frame that is dropped rather than ended.
const char *within_layers(const Frame *frame, const char *lines);

// Evaluates an expression once, ahead of the statement, and returns a name for the result.
const char *hoist(Patcher *patcher, const char *expression);

// Whether the file sees this text for the first time.
bool note_once(Patcher *patcher, const char *key);

// "cufc_" followed by the hint and a number.
const char *fresh_name(Patcher *patcher, const char *hint);

// Adds `use clause` to the current program unit.
void add_use(Patcher *patcher, const char *clause);

// How to call an intrinsic here, where the program may have given its name to something else.
const char *intrinsic_name(Patcher *patcher, const char *name);

// Adds a statement, once, at the end of its specification part.
void add_declaration(Patcher *patcher, const char *statement);

// A quoted 'file:line' for the runtime's messages. Code that has one calls the runtime, so this
// also makes the runtime's names visible.
const char *site_at(Patcher *patcher, Location at);
const char *site(Patcher *patcher);
void use_runtime(Patcher *patcher);
bool uses_runtime(const Patcher *patcher);

// A value's text with the edits made so far, and a replacement for it.
const char *text_of(const Patcher *patcher, const Value *value);
void rewrite(Patcher *patcher, const Value *value, const char *text);

// The innermost unit with an implicit statement decides.
bool types_implicitly(const Unit *unit);

const char *logical_text(bool value);

// "a, b, c".
const char *comma_list(StringList items);

// `count` copies of `item`, likewise.
const char *repeated(const char *item, int count);

#endif
