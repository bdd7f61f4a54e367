# make -j && ./smoothing
# Add -I PREFIX/include if cufc is installed elsewhere than in /usr or /usr/local.
CUFC_SOURCES = app/main.f90 src/smoothing.f90
CUFC_OPTIONS = -O2 -cuda
include cufc.mk

smoothing: $(CUFC_OBJECTS)
	$(CUFC) $(CUFC_OPTIONS) -o $@ $^
