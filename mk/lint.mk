# `make lint` checks all code; `make lint FILES='src/sema runtime/host/copy.c'` checks only that.
FILES ?= src runtime tests samples bench fuzz packaging .ci/run
LINTED = $(filter %.c %.h %.hpp %.cpp %.cu %.cuh %.sh .ci/run,$(FILES)) \
         $(call find,$(FILES),*.c *.h *.hpp *.cpp *.cu *.cuh *.sh)
# Annotated C has chevrons that clang's tools cannot read, and golden files are generated.
PLAIN_C = $(filter src/% runtime/% fuzz/% %.cu,$(filter-out %.sh tests/golden/%,$(LINTED)))
TIDY_TARGETS := $(addprefix tidy/,$(filter %.c,$(PLAIN_C)))
TIDY := clang-tidy --quiet --extra-arg=-Xclang --extra-arg=-analyzer-config \
        --extra-arg=-Xclang --extra-arg=max-nodes=4000

.PHONY: lint lint-format lint-shell format $(TIDY_TARGETS)
lint: lint-format lint-shell $(TIDY_TARGETS)

format:
	clang-format -i $(PLAIN_C)

lint-format:
	$(if $(PLAIN_C),@clang-format --dry-run --Werror $(PLAIN_C))

lint-shell:
	@echo $(filter %.sh .ci/run,$(LINTED)) | xargs -r shellcheck --shell=bash --external-sources

$(filter-out tidy/runtime/%,$(TIDY_TARGETS)): tidy/%: $(GENERATED_HEADERS)
	@$(TIDY) $* -- $(TRANSLATOR_FLAGS) -fno-caret-diagnostics

$(filter tidy/runtime/%,$(TIDY_TARGETS)): tidy/%:
	+@$(RUNTIME_MAKE) BACKEND=$(if $(findstring /cuda/,$*),cuda,cpu) TIDY='$(TIDY)' $@
