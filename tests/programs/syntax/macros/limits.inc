  integer, parameter :: from_include = FROM_COMMAND + 1
