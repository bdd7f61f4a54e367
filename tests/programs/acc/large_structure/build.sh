# Regions read the scalars of a large present structure without waiting for the device.
"$CUFC" -acc -o case main.f90
