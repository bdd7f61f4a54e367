# Four kernels in Fortran beside their line-for-line twins in CUDA C. `make run` needs a GPU.
CUFC ?= ../../build/bin/cufc
FLAGS := -O3

kernels: kernels.cuf twins.cu bodies.inc
	$(CUFC) $(FLAGS) -o $@ kernels.cuf twins.cu

run: kernels
	./kernels

clean:
	rm -f kernels *.o *.mod *.cufmod

.PHONY: run clean
