# A team enters the vector routines of another file, even from a short gang loop.
# mapping: gpu
"$CUFC" -acc -Minfo -o case main.c library.c 2>messages
grep 'a team of threads shares' messages
