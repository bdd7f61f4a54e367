// Pointers and allocatable components. Once an object and the target of one are both on the device,
// the object's copy is made to point at the target's, so that kernels can follow it. A holder is
// the place in the host's object where the address lies. Callers hold the table's lock.
#ifndef CUFC_OFFLOAD_PRESENT_ATTACH_H
#define CUFC_OFFLOAD_PRESENT_ATTACH_H

#include "offload/present/table.h"

#include <cufc/offload.h>

// Counts one more attachment, for the current region if `is_structured`. An array of `rank`
// dimensions has a descriptor at the holder. `target` is NULL where it is not present.
void cufc_acc_attach(char *holder, int rank, cufc_acc_entry *target, bool is_structured);

// Counts one fewer, or none left. With the last, the device's copy gets the host's address.
void cufc_acc_detach(const char *holder, bool finalizes);

// Counts one fewer, at the end of a region. The device's copy keeps pointing at the target while
// that is present, which saves the next region two copies.
void cufc_acc_end_attachment(const char *holder);

// Attaches or detaches each of C's row pointers, with one copy to the device.
void cufc_acc_attach_table(enum cufc_offload_verb verb, char **holders, size_t count, int actions);

// A copy of an object's bytes carries addresses that are wrong on the other side. This puts them
// right, after a transfer of `range` in the direction CUFC_ACC_IN or CUFC_ACC_OUT.
void cufc_acc_repair_addresses(const cufc_acc_entry *owner, cufc_range range, int direction);

// For an entry that is about to go. Objects that pointed to it keep the host's address.
void cufc_acc_detach_all(cufc_acc_entry *entry);

#endif
