# Several lanes share each item, and leave bit for bit what one thread does.
CUFC_TEST_ARRAYS=+lanes "$CUFC" -gpu=nofma -ffp-contract=off -Minfo -o case case.cuf 2>info
[ "$(grep -c 'several lanes may share' info)" = 3 ]
grep -q "one thread keeps each item of 'iterate_all': items would part ways" info
