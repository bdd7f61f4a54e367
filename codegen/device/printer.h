// The state and the parts of the CUDA printer.
#ifndef CUFC_CODEGEN_DEVICE_PRINTER_H
#define CUFC_CODEGEN_DEVICE_PRINTER_H

#include "base/text.h"
#include "codegen/device/print.h"
#include "ir/facts.h"

typedef struct {
    const IrUnit *unit;
    const CudaOptions *options;
    const char *name_space; // keeps this file's names apart from all others
    GString *out;
    int indent;
    Location at;        // of the statement in hand
    Location next_line; // what the C++ compiler will take the next line of output for
    const IrFunction *function;
    const IrPipeline *pipeline; // of the loop in hand, while its pipelined form is printed
    const IrExpr *held_store;   // likewise, for its strip-mined form
    int mailboxes;              // through which lanes have handed values over so far
    bool on_host;               // in a launcher or a launch plan

    GHashTable *names;       // of variables, functions and types
    GHashTable *unit_names;  // those taken at file level, each with the last number tried after it
    GHashTable *local_names; // likewise, in the function in hand
    GHashTable *scopes;      // each function's local_names
    VEC(const IrType *) structs;
    IrVariableList tables;
} Printer;

// ---- Lines (lines.c) ----

void cuda_line(Printer *printer, const char *format, ...) G_GNUC_PRINTF(2, 3);
// A line that ends with an opening brace, and the line that closes it.
void cuda_open(Printer *printer, const char *format, ...) G_GNUC_PRINTF(2, 3);
void cuda_close(Printer *printer, const char *after_brace);
void cuda_directive(Printer *printer, const char *format, ...) G_GNUC_PRINTF(2, 3);
// Makes the next line count as `at`, for the compiler and the profilers.
void cuda_locate(Printer *printer, Location at);
// A C string literal.
const char *cuda_quoted(const char *bytes, size_t length);
const char *cuda_string(const char *text);
const char *cuda_site(Location at);
// Adds `item` to a comma-separated list.
void cuda_append_item(GString *list, const char *item);

// ---- Names (names.c) ----

// Names everything in the unit, and lists its structs and tables.
void cuda_name_unit(Printer *printer);
void cuda_enter(Printer *printer, const IrFunction *function);
const char *cuda_name(const Printer *printer, const void *node);
// An unused name in the function in hand.
const char *cuda_fresh_name(Printer *printer, const char *stem, const char *suffix);
// The user's name, made legal in CUDA C++.
const char *cuda_identifier(const char *name);

// ---- Types (types.c) ----

const char *cuda_declaration(const Printer *printer, const IrType *type, const char *declarator);
const char *cuda_type(const Printer *printer, const IrType *type);
void cuda_print_structs(Printer *printer);

// ---- Expressions (expressions.c, literals.c) ----

const char *cuda_value(Printer *printer, const IrExpr *expr);
// Likewise, parenthesised where it could not stand as an argument or as an operand.
const char *cuda_argument(Printer *printer, const IrExpr *expr);
const char *cuda_operand(Printer *printer, const IrExpr *expr);
const char *cuda_place(Printer *printer, const IrExpr *expr);
const char *cuda_initialiser(Printer *printer, const IrExpr *expr);
const char *cuda_integer(int64_t value);
const char *cuda_literal(const Printer *printer, const IrExpr *literal);

// ---- Declarations and statements (declarations.c, statements.c) ----

void cuda_print_declaration(Printer *printer, const IrVariable *variable);
// Gives each variable that `is_lent` its home, and opens the block in which they go by their names.
bool cuda_open_homes(Printer *printer);
void cuda_print_tables(Printer *printer);
// Binds the inputs and tables that the function in hand names.
void cuda_print_bindings(Printer *printer);
// Those of the bindings that read no memory, which must come first: nvcc heeds `__restrict__` only
// ahead of a kernel's first branch.
void cuda_print_addresses(Printer *printer);
void cuda_print_statements(Printer *printer, IrStmtList list);

// ---- Pipelined loops (pipelines.c) ----

void cuda_print_pipeline(Printer *printer, const IrStmt *loop);
// Where such a loop has the element's value already; or NULL.
const char *cuda_early_value(const Printer *printer, const IrExpr *element);

// ---- Functions (functions.c) ----

// Whether the function reads the launch's arguments, for module data or for scratch.
bool cuda_needs_arguments(const IrFunction *function);
// Whether a thread of the kernel may take memory from the heap.
bool cuda_needs_heap(const IrFunction *kernel);
// A failed check of a subscript names the hardware's block, so the two must then agree.
bool cuda_may_run_backwards(const Printer *printer, const IrFunction *kernel);
const char *cuda_parameters(const Printer *printer, const IrFunction *function);
void cuda_print_prototype(Printer *printer, const IrFunction *procedure);
void cuda_print_procedure(Printer *printer, const IrFunction *procedure);
void cuda_print_arguments_struct(Printer *printer, const IrFunction *kernel);
void cuda_print_kernel(Printer *printer, const IrFunction *kernel, int number);
void cuda_print_c_entry(Printer *printer, const IrFunction *kernel);

// ---- Directive loops (loops.c) ----

// What the kernel's arguments, its description and its launcher's request have for the mapping.
void cuda_print_loop_members(Printer *printer, const IrFunction *loop);
void cuda_print_loop_description(Printer *printer, const IrFunction *loop);
void cuda_print_loop_request(Printer *printer, const IrFunction *loop);
void cuda_print_loop_body(Printer *printer, const IrFunction *loop);
// How many cells of CUFC_PARTIAL_BYTES the loop's first `count` reductions take.
int cuda_reduction_cells(const IrFunction *loop, int count);

// ---- The host side (launchers.c, checks.c, plans.c) ----

void cuda_print_watch(Printer *printer, const IrFunction *kernel);
// What keeps the inputs of a procedure that other files call up to date.
void cuda_print_linked_inputs(Printer *printer, const IrFunction *procedure);
void cuda_print_launcher(Printer *printer, const IrFunction *kernel, int number);
// The part of a cufc_argument that is a bound.
const char *cuda_bound_of(const char *argument, IrSource source);
void cuda_print_launch(Printer *printer, const IrStmt *launch);
void cuda_print_plan(Printer *printer, const IrFunction *plan);
// Opens cufc_LOOP_VERB(), which takes a configuration and the loop's arguments.
void cuda_open_loop_launcher(Printer *printer, const IrFunction *loop, const char *verb);

// ---- Batches (batches.c) ----

void cuda_print_batch_kernels(Printer *printer);
void cuda_print_batch_launchers(Printer *printer);

#endif
