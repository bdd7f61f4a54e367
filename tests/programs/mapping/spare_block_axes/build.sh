# A block's axes that no loop takes go to the last loop.
# mapping: gpu
"$CUFC" -o case main.cuf
