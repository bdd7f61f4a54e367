// The table that a batch kernel takes: the loops that it runs, with their bounds and arguments.
// NVRTC reads this file, so it includes nothing.
//
// A pass is some loops that each thread runs one after another, at the same point of each. A stage
// is some passes that do not depend on one another. The grid's blocks go through them in order.
#ifndef CUFC_BATCH_H
#define CUFC_BATCH_H

enum {
    CUFC_BATCH_AXES = 4,
    CUFC_BATCH_BLOCK = 256,
    CUFC_BATCH_BLOCKS_EACH = 4, // that a processor is sure to have room for
    CUFC_BATCH_PASSES = 48,
    CUFC_BATCH_RECORD_BYTES = 3760, // fills the 4 KB that any kernel may take
    CUFC_BATCH_ALIGNMENT = 16,      // of each record
};

// Its loops follow it.
typedef struct {
    unsigned extents[CUFC_BATCH_AXES]; // but the first counts the threads of a row
    unsigned awaited_blocks;           // those of earlier stages
    int points;                        // of a row for each thread, a warp's width apart
    int loop_count, unused;
} cufc_pass_record;

typedef struct {
    int first, step;
    unsigned start, count; // among the points of its pass
} cufc_axis_record;

// Its axes follow it, and then its arguments.
typedef struct {
    int number; // in its batch
    int depth, bytes, unused;
} cufc_loop_record;

typedef struct __attribute__((aligned(CUFC_BATCH_ALIGNMENT))) {
    unsigned *finished; // counts blocks, and is zero between launches; null for a single stage
    unsigned backwards;
    int pass_count;
    unsigned first_blocks[CUFC_BATCH_PASSES];
    unsigned short places[CUFC_BATCH_PASSES]; // in `records`
    char records[CUFC_BATCH_RECORD_BYTES];
} cufc_batch_table;

#endif
