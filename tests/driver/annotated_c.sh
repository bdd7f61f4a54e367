#!/bin/bash
# C outside the annotations is the host compiler's, and pragma-only code is also serial C.

# Without annotations, the machine code is that of cc.
cat >plain.c <<'END'
#include <stdio.h>
int main(void) { return printf("#pragma cuf kernel do <<< %d\n", __LINE__) < 0; } /* __global__ */
END
"$CUFC" -O2 -c plain.c -o through_cufc.o
cc -O2 -c plain.c -o through_cc.o
diff <(objdump -dr through_cufc.o | tail -n +3) <(objdump -dr through_cc.o | tail -n +3)

# Old and GNU syntax parses, with a byte order mark and CRLF, and errors keep their lines.
printf '\xef\xbb\xbf' >odd.c
sed 's/$/\r/' >>odd.c <<'END'
#define _GNU_SOURCE
#include <pthread.h>
#include <stdarg.h>
#include <sys/socket.h>
#include <tgmath.h>
typedef int T;
typedef float Lanes __attribute__((vector_size(16)));
static old(a, n) char *a; { return a[n]; }
older(n) { return n; }
int hidden(T T, int (*f)(int (int)), ...) <% va_list rest; va_start(rest, f); return T * va_arg(rest, int); %>
void scopes(double *größe) {
    for (int T = 0; T < 2; T++) if (T) continue;
    T after = 0, (*rows)<:2:> = 0;
    static void *next = &&T;
    int nested(void) { return after; }
T:  __asm__ volatile("" : "+r"(after));
#pragma cuf kernel do
    for (T i = 0; i < 4; i++)
#if 1
        größe[i] = i;
#endif
#ifdef MISTAKE
    rows.member = 1;
#endif
}
END
"$CUFC" -w -Wno-implicit-int -O2 -c odd.c
if "$CUFC" -w -Wno-implicit-int -DMISTAKE -c odd.c 2>messages; then exit 1; fi
grep -q '^odd.c:23:9: error: ' messages
echo '#include "absent.h"' >broken.c
if "$CUFC" --emit=emitted broken.c 2>messages; then exit 1; fi
grep -q '^broken.c:1:.* error: absent.h' messages

"$CUFC" -o mapped "$CUFC_SOURCE/samples/c/plate.c" -lm
cc -o serial "$CUFC_SOURCE/samples/c/plate.c" -lm
[ "$(./mapped 15)" = "$(./serial 15)" ]
./mapped 15 | grep -q '^centre 25.00 '

"$CUFC" -o median "$CUFC_SOURCE/samples/c/median.c"
[ "$(./median 3)" = '2000 spikes before the filter, 0 after' ]

# The translator's own C front end parses, with GLib's headers behind it.
read -ra glib < <(pkg-config --cflags glib-2.0)
for source in "$CUFC_SOURCE"/sema/c/{calls,literals,type}.c; do
    cat "$source" - >own.c <<'END'
void appended(int n, double *a) {
#pragma cuf kernel do
    for (int i = 0; i < n; i++) a[i] = i;
}
END
    rm -rf emitted
    "$CUFC" --emit=emitted -O2 -D_GNU_SOURCE -I"$CUFC_SOURCE" "${glib[@]}" own.c
    grep -q appended emitted/own.device.cu
done
