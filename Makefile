# Builds cufc under $(BUILD), laid out as an installation is. `make help` lists the targets.
# Personal settings go in local.mk, which git ignores.
include mk/config.mk

.PHONY: all translator help clean
all: $(BACKENDS:%=runtime-%)

include mk/translator.mk

# mk/runtime.mk describes one back end, so it runs once for each.
RUNTIME_MAKE = $(MAKE) --no-print-directory -f mk/runtime.mk
.PHONY: runtime-cpu runtime-cuda native-cpu native-cuda headers
runtime-cpu runtime-cuda: runtime-%: $(CUFC) headers
	+@$(RUNTIME_MAKE) BACKEND=$* library
native-cpu native-cuda: native-%: headers
	+@$(RUNTIME_MAKE) BACKEND=$* native

headers: $(patsubst runtime/%,$(BUILD)/%,$(call find,runtime/include,*.h *.hpp *.cuh))
$(BUILD)/include/%: runtime/include/%
	@install -D -m 644 $< $@

include mk/install.mk mk/test.mk mk/lint.mk mk/fuzz.mk

clean:
	rm -rf $(BUILD)

help:
	@echo 'make                 the translator and the runtime for: $(BACKENDS)'
	@echo 'make V=1             the same, and show each command'
	@echo 'make translator      only $(CUFC)'
	@echo 'make FOLDER          only the objects of one folder of the translator'
	@echo 'make runtime-cpu     the translator and the CPU runtime (also runtime-cuda)'
	@echo 'make native-cpu      the runtime without its Fortran modules (also native-cuda)'
	@echo 'make demo            build and run a sample'
	@echo 'make test            run the tests; TESTS=WORDS chooses some (see tests/README.md)'
	@echo 'make lint, format    check or format the code; FILES=PATHS chooses some'
	@echo 'make fuzz            run the libFuzzer targets (see fuzz/README.md)'
	@echo 'make install         into $$(DESTDIR)$$(PREFIX) (also uninstall)'
	@echo 'make dist, deb       a source archive or a Debian package, in $(BUILD)'
