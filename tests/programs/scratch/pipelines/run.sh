# With six blocks on each processor, a GPU must split the longest arrays.
CUFC_TRACE=1 CUFC_TEST_LANES='1 32 6' ./case 2>trace
! grep -q 'blocks a processor' trace || grep -q "'w' is split" trace
