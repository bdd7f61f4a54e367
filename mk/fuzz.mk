# The libFuzzer targets; see fuzz/README.md.
FUZZERS ?= $(filter-out harness,$(basename $(notdir $(wildcard fuzz/*.c))))
FUZZ_SECONDS ?= 60
FUZZ_CC ?= clang
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
RUNTIME_MODULES ?= $(abspath $(BUILD))/lib/cufc/cpu/modules

.PHONY: fuzz fuzzers
fuzz: runtime-cpu fuzzers
	@for target in $(FUZZERS); do \
	    fuzz/run.sh $(BUILD)/fuzz/$$target $(RUNTIME_MODULES) $(FUZZ_SECONDS) || exit; done

# The sanitized objects come from a second make, whose BUILD is the fuzzers' folder.
fuzzers:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' CFLAGS='$(FUZZ_CFLAGS)' \
	    WERROR= RUNTIME_MODULES=$(RUNTIME_MODULES) $(FUZZERS:%=$(BUILD)/fuzz/%)

tidy/fuzz/% $(FUZZERS:%=$(BUILD)/%): private TRANSLATOR_FLAGS += -DRUNTIME_MODULES='"$(RUNTIME_MODULES)"'
$(FUZZERS:%=$(BUILD)/%): $(BUILD)/%: fuzz/%.c fuzz/harness.c \
                                     $(filter-out $(BUILD)/obj/driver/%,$(TRANSLATOR_OBJECTS))
	$(CC) $(TRANSLATOR_FLAGS) $(CFLAGS) -fsanitize=fuzzer -o $@ $^ $(TRANSLATOR_LIBS)
