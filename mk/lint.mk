# `make lint` checks all code; `make lint FILES='sema runtime/copy/copy.c'` checks only that.
FILES ?= $(STAGES) runtime tests samples bench fuzz mk packaging .ci/run
SUFFIXES_LINTED := *.c *.h *.hpp *.cpp *.cu *.cuh *.sh
# Generated files, programs that are wrong on purpose, and Fortran that is named like a C header.
NOT_C := tests/golden/% tests/diagnostics/% runtime/offload/openacc_lib.h \
         tests/programs/build/%.h tests/programs/syntax/%.h
LINTED = $(filter-out $(NOT_C),$(filter $(subst *,%,$(SUFFIXES_LINTED)) .ci/run,$(FILES)) \
                               $(call find,$(FILES),$(SUFFIXES_LINTED)))
SCRIPTS = $(filter %.sh .ci/run,$(LINTED))
C_FAMILY = $(filter-out $(SCRIPTS),$(LINTED))

# These need the toolkit's C++ headers, which are newer than clang.
UNREADABLE := $(wildcard bench/*/*.cu) tests/driver/support/toolkit_headers.cpp
# These need the toolkit.
UNREADABLE += $(if $(CUDA_INCLUDE),,$(foreach file,$(C_FAMILY),$(if $(findstring /cuda/,$(file)),$(file))) \
                                    %/mock_card.c)
TIDY_TARGETS := $(addprefix tidy/,$(filter-out $(UNREADABLE),$(filter %.c %.cu,$(C_FAMILY))))
TIDY := clang-tidy --quiet --extra-arg=-Xclang --extra-arg=-analyzer-config \
        --extra-arg=-Xclang --extra-arg=max-nodes=4000 --extra-arg=-fno-caret-diagnostics

.PHONY: lint lint-format lint-shell format $(TIDY_TARGETS)
lint: lint-format lint-shell $(TIDY_TARGETS)

format:
	clang-format -i $(C_FAMILY)

lint-format:
	$(if $(C_FAMILY),@clang-format --dry-run --Werror $(C_FAMILY))

lint-shell:
	$(if $(SCRIPTS),@shellcheck --shell=bash --external-sources $(SCRIPTS))

TRANSLATOR_TIDY := $(filter $(STAGES:%=tidy/%/%) tidy/fuzz/% tidy/tests/differential/%,$(TIDY_TARGETS))
$(TRANSLATOR_TIDY): tidy/%: $(GENERATED_HEADERS)
	@$(TIDY) $* -- $(TRANSLATOR_FLAGS)

RUNTIME_TIDY := $(filter tidy/runtime/%,$(TIDY_TARGETS))
$(RUNTIME_TIDY): tidy/%:
	+@$(RUNTIME_MAKE) BACKEND=$(if $(findstring /cuda/,$*),cuda,cpu) TIDY='$(TIDY)' $@

# Programs are read from a copy without chevrons, which has the same lines. The analyser would
# see neither launches nor pragmas, and tests have odd arithmetic on purpose.
PROGRAM_CHECKS := -clang-analyzer-*,-bugprone-integer-division,-misc-redundant-expression,-misc-unused-parameters
PROGRAM_FLAGS = -D_GNU_SOURCE -DCUFC_BACKEND_CPU -Iruntime/include -Itests/include -Iruntime/include/cufc/standard -Iruntime/cpu/include \
                $(if $(filter %.cu,$*),-x c++ -std=c++17 -include cuda_runtime.h \
                    -include cufc/platform/platform.cuh,-include mk/lint.h)
tidy/tests/driver/support/mock_card.c: PROGRAM_FLAGS = -isystem $(CUDA_INCLUDE)
tidy/tests/programs/c_directives/acc_%: PROGRAM_FLAGS += -D_OPENACC=202211
$(filter-out $(TRANSLATOR_TIDY) $(RUNTIME_TIDY),$(TIDY_TARGETS)): tidy/%:
	@mkdir -p $(dir $(BUILD)/lint/$*) && sed 's/<<<.*>>>//' $* >$(BUILD)/lint/$*
	@$(TIDY) --config-file=.clang-tidy --checks='$(PROGRAM_CHECKS)' $(BUILD)/lint/$* -- \
	    -iquote $(dir $*) $(PROGRAM_FLAGS)
