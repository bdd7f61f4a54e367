# The translator: every C file, scanner and grammar of its stages.
GEN := $(BUILD)/gen
GRAMMARS := $(call find,$(STAGES),*.y)
SCANNERS := $(call find,$(STAGES),*.l)
TRANSLATOR_SOURCES := $(call find,$(STAGES),*.c)
GENERATED_SOURCES := $(GRAMMARS:%.y=$(GEN)/%.tab.c) $(SCANNERS:%.l=$(GEN)/%.lex.c)
GENERATED_HEADERS := $(GENERATED_SOURCES:.c=.h)
TRANSLATOR_OBJECTS := $(TRANSLATOR_SOURCES:%.c=$(BUILD)/obj/%.o) \
                      $(GENERATED_SOURCES:$(GEN)/%.c=$(BUILD)/obj/%.o)

GLIB_CFLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags glib-2.0)) \
               -DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_68 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_68
TRANSLATOR_LIBS = $(shell pkg-config --libs glib-2.0) -lz -lm
TRANSLATOR_FLAGS := -std=c11 -D_GNU_SOURCE -iquote . -I$(GEN) $(GLIB_CFLAGS) \
                    -DCUFC_VERSION='"$(VERSION)"' $(WARNINGS)

# Only the translator is instrumented: users' programs link the runtime without a sanitizer.
SANITIZERS := $(if $(SANITIZE),-fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all)

COMPILE_STAGE = $(CC) $(TRANSLATOR_FLAGS) $(CPPFLAGS) $(CFLAGS) $(SANITIZERS) -MMD -MP -c $< -o $@

translator: $(CUFC)

$(CUFC): $(TRANSLATOR_OBJECTS)
	@mkdir -p $(@D)
	$(call step,link,$@) $(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) -o $@ $^ $(TRANSLATOR_LIBS)

$(BUILD)/obj/%.o: %.c | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	$(call step,cc,$<) $(COMPILE_STAGE)

# flex's skeleton leaves some of its own parameters and helpers unused.
$(BUILD)/obj/%.lex.o: TRANSLATOR_FLAGS += -Wno-unused-parameter -Wno-unused-function
$(BUILD)/obj/%.o: $(GEN)/%.c | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	$(call step,cc,$<) $(COMPILE_STAGE)

$(GEN)/%.tab.c $(GEN)/%.tab.h: %.y
	@mkdir -p $(@D)
	$(call step,bison,$<) bison -Wall $(WERROR) --defines=$(GEN)/$*.tab.h -o $(GEN)/$*.tab.c $<

$(GEN)/%.lex.c $(GEN)/%.lex.h: %.l
	@mkdir -p $(@D)
	$(call step,flex,$<) flex --header-file=$(GEN)/$*.lex.h -o $(GEN)/$*.lex.c $<

# Says what is missing before a compiler stumbles over it.
$(GENERATED_SOURCES) $(TRANSLATOR_OBJECTS): | $(BUILD)/requirements-found
$(BUILD)/requirements-found:
	@packaging/require.sh --check build
	@mkdir -p $(@D) && touch $@

.SECONDARY: $(GENERATED_SOURCES) $(GENERATED_HEADERS)

FOLDERS := $(sort $(STAGES) $(patsubst %/,%,$(dir $(TRANSLATOR_SOURCES))))
.PHONY: $(FOLDERS)
$(foreach folder,$(FOLDERS),$(eval $(folder): \
    $(foreach object,$(TRANSLATOR_OBJECTS), \
        $(if $(filter $(BUILD)/obj/$(folder)/%,$(object)),$(object)))))

-include $(TRANSLATOR_OBJECTS:.o=.d)

# The symbols that cufc renames in each Fortran object, in objcopy's format.
$(CUFC): | $(BUILD)/lib/cufc/renames
$(BUILD)/lib/cufc/renames: runtime/interpose/renames.in $(wildcard runtime/mpi/*.def)
	@mkdir -p $(@D)
	$(call step,cpp,$<) $(CC) -E -P -x c -Iruntime $< | tr ';' '\n' | sed -n 's/^ *\(.\)/\1/; /[^ ]/p' >$@
