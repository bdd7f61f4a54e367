# Directive loops beside hand-written CUDA (`make run`, on a GPU), gfortran's OpenACC offload
# (`make run-openacc`, with Debian's gcc-offload-nvptx) and its OpenMP (`make run-cpu`).
CUFC ?= ../../build/bin/cufc
FLAGS := -O3
PROGRAMS := loops_by_hand loops loops_acc loops_omp loops_c loops_c_acc loops_c_omp

all: $(PROGRAMS)

run: all
	for program in $(PROGRAMS); do echo "== $$program" && ./$$program || exit; done

run-openacc: loops_openacc
	./loops_openacc

run-cpu: loops_cpu loops_openmp
	./loops_cpu && OMP_TARGET_OFFLOAD=disabled ./loops_openmp

loops_by_hand: loops.cu ../check.cuh
	$(CUFC) $(FLAGS) -o $@ $<

loops: loops.F90
	$(CUFC) $(FLAGS) -cuda -o $@ $<

loops_acc: loops.F90
	$(CUFC) $(FLAGS) -acc -o $@ $<

loops_omp: loops.F90
	$(CUFC) $(FLAGS) -mp=gpu -DTARGET -o $@ $<

loops_c: loops.c
	$(CUFC) $(FLAGS) -o $@ $< -lm

loops_c_acc: loops.c
	$(CUFC) $(FLAGS) -acc -o $@ $< -lm

loops_c_omp: loops.c
	$(CUFC) $(FLAGS) -mp=gpu -o $@ $< -lm

loops_cpu: loops.F90
	$(CUFC) $(FLAGS) -cuda --backend=cpu -o $@ $<

loops_openmp: loops.F90
	gfortran $(FLAGS) -fopenmp -o $@ $<

loops_openacc: loops.F90
	gfortran $(FLAGS) -fopenacc -foffload=nvptx-none -foffload-options=nvptx-none=-misa=sm_80 -no-pie -o $@ $<

clean:
	rm -f $(PROGRAMS) loops_cpu loops_openmp loops_openacc

.PHONY: all run run-openacc run-cpu clean
