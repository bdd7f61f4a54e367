# A C program, compiled and linked by the C compiler, that calls CUDA Fortran:
# make && ./smoothing
BACKEND = cpu
PACKAGE = cufc-$(BACKEND)
CUFC := $(shell pkg-config --variable=compiler $(PACKAGE))
CFLAGS += $(shell pkg-config --cflags $(PACKAGE))
LDLIBS += $(shell pkg-config --libs $(PACKAGE))

smoothing: main.o smoothing.o
	$(CC) -o $@ $^ $(LDLIBS)

smoothing.o: ../src/smoothing.f90
	$(CUFC) --backend=$(BACKEND) -cuda -c $<
