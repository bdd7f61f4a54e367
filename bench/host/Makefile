# What host code pays for copies, launches, allocation and MPI staging. `make run` needs a GPU.
CUFC ?= ../../build/bin/cufc
MPIF90 ?= mpif90
FLAGS := -O2
PROGRAMS := copies launches allocation staging

all: $(PROGRAMS)

run: all
	./copies && CUFC_BATCH=0 ./launches && ./allocation
	CUFC_MPI_STAGING=1 ../../samples/heat/on_localhost.sh 2 ./staging

copies launches: %: %.cuf timing.o by_hand.o
	$(CUFC) $(FLAGS) -o $@ $^

allocation: allocation.cuf timing.o under_cufc.o under_gfortran.o
	$(CUFC) $(FLAGS) -o $@ $^

staging: staging.cuf timing.o
	OMPI_FC=$(CUFC) MPICH_FC=$(CUFC) $(MPIF90) $(FLAGS) -o $@ $^

timing.o: timing.f90
	$(CUFC) $(FLAGS) -c $<

by_hand.o: by_hand.cu
	$(CUFC) $(FLAGS) -c $<

under_cufc.o: allocating.F90
	$(CUFC) $(FLAGS) -DNAME=under_cufc -c $< -o $@

under_gfortran.o: allocating.F90
	gfortran $(FLAGS) -DNAME=under_gfortran -c $< -o $@

clean:
	rm -f $(PROGRAMS) *.o *.mod *.cufmod

.PHONY: all run clean
