// How the runtime numbers the elements that a mask selects, for pack and unpack.
#ifndef CUFC_SELECTION_H
#define CUFC_SELECTION_H

// A word has a bit for each of its flags in its lower half. Its upper half counts the flags that
// are set in the earlier words of its group, and the group's start those in earlier groups.
enum { CUFC_FLAGS_IN_WORD = 32, CUFC_WORDS_IN_GROUP = 256 };

#endif
