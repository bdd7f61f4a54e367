# The software long double of GPUs gives the same bits as the host's, here on the host itself.
[[ $(uname -m) == x86_64 ]] || {
    echo "the host has another long double"
    exit 77
}
c++ -std=c++17 -O1 -w -I"$CUFC_SOURCE/runtime/include" -I"$CUFC_SOURCE/runtime/cpu/include" \
    -o compare "$CUFC_SOURCE/tests/driver/support/long_double.cpp"
./compare
