// Pointer and allocatable components. Once an object and its component are both on the device, the
// object's copy is made to point at the component's, so that kernels can follow it.
#ifndef CUFC_OFFLOAD_ATTACH_H
#define CUFC_OFFLOAD_ATTACH_H

#include "offload/table.h"

// A copy of an object's bytes carries addresses that are wrong on the other side. This puts them
// right, after a transfer of `range` in the direction CUFC_ACC_IN or CUFC_ACC_OUT.
void cufc_acc_repair_addresses(const cufc_acc_entry *owner, cufc_acc_range range, int direction);

// For an entry that is about to go. Objects that pointed to it keep the host's address.
void cufc_acc_detach_all(const cufc_acc_entry *entry);

#endif
