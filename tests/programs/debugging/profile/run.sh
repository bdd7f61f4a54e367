has() { grep -qE "$1" "$2" || { cat "$2" && echo "missing: $1" && exit 1; }; }

./case 2>quiet
[[ ! -s quiet ]]

CUFC_PROFILE=1 ./case 2>table
has '^case.F90:22 +- +20 +[0-9.]+ +8 MB +- +- +field_d$' table
has '^case.F90:4 +20 +- .* smooth \(scratch work:[a-z]+\)$' table
has '^(case.F90:32|cudaMemcpy) +- +1 +[0-9.]+ +- +400 kB ' table
has "^case.F90:22: hint: 'field_d' crosses the bus 20 times, 8 MB in all" table
has "^case.F90:2[67]: hint: .* runs on one thread" table

CUFC_PROFILE=run.json ./case 2>quiet
[[ ! -s quiet && $(grep -c '"name":"smooth","cat":"kernel"' run.json) == 20 ]]
has '"name":"copy to device".*"line":"case.F90:22","of":"field_d","bytes":400000' run.json
has '^\]\}$' run.json

CUFC_PROFILE=yes ./case 2>refusal && exit 1
has 'must be 1 or a name that ends in .json' refusal
echo PASSED
