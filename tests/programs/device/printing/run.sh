./case >host.txt
./case on-device >device.txt
test "$(wc -l <host.txt)" -gt 15
diff host.txt device.txt
echo PASSED
