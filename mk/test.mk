# Tests and the demonstration. These two targets install the Debian packages they lack.
TESTS ?=
PACK ?= $(BUILD)/gpu-tests
DEMO := samples/tridiagonal.cuf
RUN_TESTS = CUFC=$(CUFC) tests/run.sh
# Packages may change what the makefile finds, so the build is a make of its own.
BUILD_ALL = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc)) all

.PHONY: test demo golden pack
test:
	@packaging/require.sh build test
	+@$(BUILD_ALL)
	@$(RUN_TESTS) $(TESTS)

demo:
	@packaging/require.sh build
	+@$(BUILD_ALL)
	@backend=cpu; \
	if $(CUFC) --backend=cuda --libs >/dev/null 2>&1 && nvidia-smi -L >/dev/null 2>&1; then \
	    backend=cuda; fi; set -ex; \
	$(CUFC) --backend=$$backend -O2 -Minfo -module $(BUILD)/demo -o $(BUILD)/demo/demo $(DEMO); \
	CUFC_TRACE=1 $(BUILD)/demo/demo

golden: runtime-cpu
	@$(RUN_TESTS) --update $(TESTS)

pack: runtime-cuda
	@CUFC_FLAGS='$(ARCHITECTURES:%=-gpu=cc%)' $(RUN_TESTS) --pack $(PACK) $(TESTS)
