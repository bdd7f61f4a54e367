# The sources that awk generates from runtime/libraries/bindings.txt. Included by mk/runtime.mk.
BINDINGS := runtime/libraries
GENERATED := $(BUILD)/gen/libraries
GENERATED_SOURCES :=

# $(call generated,FILE,SCRIPT,LIBRARY,PART). Both back ends may be writing the same file.
define generated
GENERATED_SOURCES += $(GENERATED)/$1.inc
$(GENERATED)/$1.inc: $(addprefix $(BINDINGS)/,bindings.txt table.awk $2.awk)
	@mkdir -p $$(@D)
	@awk -v library=$3 -v part=$4 -f $(BINDINGS)/table.awk -f $(BINDINGS)/$2.awk $$< >$$@.$(BACKEND)
	@mv $$@.$(BACKEND) $$@
endef

$(foreach library,cublas cufft curand cusolver, \
    $(eval $(call generated,$(library)_prototypes,c,$(library),header)) \
    $(foreach part,interfaces wrappers,$(eval $(call generated,$(library)_$(part),fortran,$(library),$(part)))))
$(foreach library,cublas curand cusolver,$(eval $(call generated,$(library)_cpu,c,$(library),cpu)))
$(eval $(call generated,cublas_classic_names,fortran,cublas,classic))
$(eval $(call generated,cublas_renames,fortran,cublas,renames))
$(eval $(call generated,cublas_classic,c,cublas,classic))

LIBRARY_SOURCES := $(filter $(BINDINGS)/%,$(NATIVE_SOURCES))
$(LIBRARY_SOURCES:runtime/%=$(OBJ)/%.o) $(addprefix tidy/,$(LIBRARY_SOURCES)): $(GENERATED_SOURCES)
