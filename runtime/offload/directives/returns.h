// Brings back the small arrays of a compute region without a wait of their own.
#ifndef CUFC_OFFLOAD_DIRECTIVES_RETURNS_H
#define CUFC_OFFLOAD_DIRECTIVES_RETURNS_H

#include "offload/directives/region.h"

// Before this thread's launches, any of which may then set `returned` in a duty.
void cufc_acc_expect_returns(void);
// Sets it in the other duties that suit, and says whether any has it.
bool cufc_acc_start_returns(const cufc_acc_region *region);
// Once the host has waited for the region.
void cufc_acc_finish_return(cufc_acc_duty *duty);

#endif
