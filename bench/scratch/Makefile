# Automatic arrays in Fortran and C, beside every placement by hand. `make run` needs a GPU.
CUFC ?= ../../build/bin/cufc
FLAGS := -O3
PROGRAMS := solvers_by_hand solvers solvers_c schemes_by_hand schemes sweeps sweeps_c matrices columns \
    rewritten_by_hand

.NOTPARALLEL: # several programs have a module of one name

all: $(PROGRAMS)

# NVRTC has a cache of its own, which would hide the cost of a first launch.
run: all
	rm -rf cache
	for program in $(PROGRAMS) schemes; do \
	    echo "== $$program" && CUDA_CACHE_DISABLE=1 CUFC_CACHE=cache ./$$program || exit; \
	done

%_by_hand: %.cu placements.cuh ../check.cuh
	$(CUFC) $(FLAGS) -o $@ $<

solvers schemes sweeps matrices columns: %: %.cuf
	$(CUFC) $(FLAGS) -o $@ $<

%_c: %.c
	$(CUFC) $(FLAGS) -o $@ $< -lm

clean:
	rm -rf $(PROGRAMS) cache *.mod *.cufmod

.PHONY: all run clean
