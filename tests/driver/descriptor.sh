# The translator and the runtime agree with gfortran on the layout of its array descriptor.
# shellcheck source=tests/driver/support/common.sh
source "$CUFC_SOURCE/tests/driver/support/common.sh"

cat >describe.c <<'END'
#include "runtime/include/cufc/descriptor.h"
#include "sema/fortran/types/descriptor.h"

#include <stdio.h>

#define DESCRIPTOR(rank) struct { void *base; CUFC_DESCRIPTOR_MEMBERS(rank); }
#define SAME_CODE(type) _Static_assert((int)CUFC_##type == (int)DESCRIPTOR_##type, #type)

_Static_assert(sizeof(DESCRIPTOR(1)) == DESCRIPTOR_BYTES(1), "rank 1");
_Static_assert(sizeof(DESCRIPTOR(15)) == DESCRIPTOR_BYTES(15), "rank 15");
SAME_CODE(INTEGER); SAME_CODE(LOGICAL); SAME_CODE(REAL);
SAME_CODE(COMPLEX); SAME_CODE(DERIVED); SAME_CODE(CHARACTER);

void describe_(const int *holder_bytes, const void *given)
{
    const DESCRIPTOR(2) *d = given;
    printf("%d %d %d %lu %ld %ld %ld:%ld:%ld\n", *holder_bytes == DESCRIPTOR_BYTES(2),
           d->type == CUFC_COMPLEX, d->rank, d->element_bytes, d->span, d->offset,
           d->dimensions[1].lower, d->dimensions[1].upper, d->dimensions[1].stride);
}
END
cat >main.f90 <<'END'
interface
  subroutine describe(holder_bytes, array)
    integer :: holder_bytes
    complex(8), pointer :: array(:, :)
  end subroutine
end interface
type holder
  complex(8), pointer :: array(:, :)
end type
type(holder) :: one
allocate (one%array(2:4, 5:9))
call describe(storage_size(one)/8, one%array)
end
END
gcc -I"$CUFC_SOURCE" -c describe.c
gfortran -o main main.f90 describe.o
says '^1 1 2 16 16 -17 5:9:3$' ./main
