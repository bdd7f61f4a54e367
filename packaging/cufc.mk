# Make rules for programs built with cufc:
#
#     CUFC_SOURCES = main.cuf physics.F90 io.c
#     CUFC_OPTIONS = -O2 -cuda
#     include /usr/local/include/cufc.mk
#
#     app: $(CUFC_OBJECTS)
#     	$(CUFC) $(CUFC_OPTIONS) -o $@ $^
#
# Sources may be listed in any order, and `make -j` is safe from the first build on. Objects,
# modules and dependency files go under CUFC_BUILD.
ifndef CUFC
CUFC := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))../bin/cufc)
endif
CUFC_BUILD ?= obj
CUFC_OBJECTS := $(addprefix $(CUFC_BUILD)/,$(addsuffix .o,$(basename $(CUFC_SOURCES))))

cufc_goal := $(.DEFAULT_GOAL)
cufc_command = $(CUFC) $(CUFC_OPTIONS) -module $(CUFC_BUILD)

define cufc_rule
$$(CUFC_BUILD)/%.o: %.$1
	@mkdir -p $$(@D)
	$$(cufc_command) -MMD -MP -c $$< -o $$@
endef
$(foreach suffix,cuf CUF f90 F90 f95 F95 f03 F03 f08 F08 f F for FOR c cu, \
    $(eval $(call cufc_rule,$(suffix))))

# Make's own rule would take a module file for Modula-2.
%.o: %.mod

$(CUFC_BUILD)/order.d: $(CUFC_SOURCES) $(firstword $(MAKEFILE_LIST))
	@mkdir -p $(@D)
	$(cufc_command) --scan -o '$(CUFC_BUILD)/%.o' -MF $@ $(CUFC_SOURCES)

ifneq ($(CUFC_SOURCES),)
ifneq ($(MAKECMDGOALS),clean)
include $(CUFC_BUILD)/order.d
-include $(CUFC_OBJECTS:.o=.d)
endif
endif

.DEFAULT_GOAL := $(cufc_goal)
