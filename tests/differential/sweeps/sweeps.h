// A seeded generator of kernels that make several sweeps over local arrays. It uses the patterns,
// the support files and the scripts of the generator of regions. Values are small integers, and no
// element is read before it is assigned.
#ifndef CUFC_TESTS_SWEEPS_SWEEPS_H
#define CUFC_TESTS_SWEEPS_SWEEPS_H

#include "../regions/generator.h"

// Levels run from -1 to n + 1 at most, which the support files' arrays have room for.
enum { MOST_LEVELS = 18, LOWEST = -1, HIGHEST = 1, OUTSIDE_FIELDS = 4, MOST_FIELDS = 16 };

// From level `low` to level `n + high`.
typedef struct {
    int low, high;
} Levels;

typedef struct {
    const char *name;
    Levels declared, known; // the second have values
    bool is_known, is_real, is_structure, starts_clear;
    const char *species; // the extent of a second axis, or NULL
    bool has_species_first;
} Field;

typedef struct {
    Generator base;
    Field fields[MOST_FIELDS]; // the input, three outputs, and then the local arrays
    int field_count, fewest_levels;
    bool has_constant_size, has_species;
    bool is_flat; // C computes the offsets of elements outside the item
    int depth;    // of branches and loops round stages

    // Of the statement in hand.
    enum { IN_LOOP, IN_SECTION, AT_START, AT_END } place;
    Levels levels;     // of the loop or section; one end's is `low` or `high`
    const char *level; // in a loop
    bool has_temporary, has_species_index;
} Column;

// The statements of an item, and then the declarations that they need (stages.c).
const char *item(Column *column);
const char *declarations(Column *column);

// At the level in hand plus `offset`, or at `level` unless that is NULL (elements.c).
const char *field_at(Column *column, const Field *field, int offset, const char *level);
const char *level_text(Column *column, bool from_end, int offset);
void need_levels(Column *column, int count);

#endif
