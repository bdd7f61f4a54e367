# The runtime of one back end (BACKEND=cpu or cuda), built into $(BUILD)/lib/cufc/$(BACKEND).
# It takes every source under runtime/, except in folders named after the other back end.
include mk/config.mk

LIB := $(BUILD)/lib/cufc/$(BACKEND)
OBJ := $(BUILD)/runtime/$(BACKEND)
OTHER_BACKEND := $(filter-out $(BACKEND),cpu cuda)
sources = $(foreach file,$(call find,runtime,$1),$(if $(findstring /$(OTHER_BACKEND)/,$(file)),,$(file)))

NATIVE_SOURCES := $(call sources,*.c *.cpp *.cu)
FORTRAN_SOURCES := $(call sources,*.cuf *.CUF *.f90 *.F90)
RUNTIME_FLAGS := -D_GNU_SOURCE -Iruntime -Iruntime/include -I$(BUILD)/gen

ifeq ($(BACKEND),cpu)
RUNTIME_FLAGS += -DCUFC_BACKEND_CPU -Iruntime/cpu/include -fopenmp
COMPILE_CU = $(CXX) -x c++ -std=c++17 -fPIC $(WARNINGS) $(CXXFLAGS) -O3
STAND_INS := $(patsubst runtime/cpu/%,$(LIB)/%,$(call find,runtime/cpu/include,*.h *.cuh))
else
RUNTIME_FLAGS += -DCUFC_BACKEND_CUDA $(addprefix -isystem ,$(filter-out /usr/include,$(CUDA_INCLUDE)))
# Machine code for each generation that this toolkit knows, and PTX for later ones.
ARCHITECTURES ?= $(filter %0 75,$(shell $(NVCC) --list-gpu-code | cut -c 4- | sort -n))
GENCODE = $(foreach cc,$(ARCHITECTURES),-gencode arch=compute_$(cc),code=sm_$(cc)) \
          $(foreach cc,$(lastword $(ARCHITECTURES)),-gencode arch=compute_$(cc),code=compute_$(cc))
COMPILE_CU = $(NVCC) $(addprefix -ccbin ,$(CUFC_CXX)) -std=c++17 -O3 \
             -Xcompiler -fPIC,-Wall -Wno-deprecated-gpu-targets $(GENCODE)
endif

.PHONY: library native
library: $(LIB)/libcufc.a $(LIB)/openmp.o $(LIB)/modules/openacc_lib.h $(STAND_INS)
	@: # or make would say that there was nothing to do

include mk/libraries.mk

# Only programs under -mp=gpu are linked with OpenMP's routines.
OPENMP_OBJECT := $(OBJ)/offload/routines/openmp.c.o
NATIVE_OBJECTS := $(filter-out $(OPENMP_OBJECT),$(NATIVE_SOURCES:runtime/%=$(OBJ)/%.o))
FORTRAN_OBJECTS := $(patsubst %,$(OBJ)/%.o,$(basename $(FORTRAN_SOURCES)))

native: $(NATIVE_OBJECTS) $(STAND_INS)
	@mkdir -p $(OBJ) && rm -f $(OBJ)/libnative.a && $(AR) qcsD $(OBJ)/libnative.a $(NATIVE_OBJECTS)

$(LIB)/libcufc.a: $(NATIVE_OBJECTS) $(FORTRAN_OBJECTS)
	@mkdir -p $(@D) && rm -f $@
	$(call step,ar,$@) $(AR) qcsD $@ $^

$(LIB)/openmp.o: $(OPENMP_OBJECT)
	@install -D -m 644 $< $@

$(LIB)/modules/%.h: runtime/offload/%.h
	@install -D -m 644 $< $@

$(LIB)/include/%: runtime/cpu/include/%
	@install -D -m 644 $< $@

$(OBJ)/%.c.o: runtime/%.c
	@mkdir -p $(@D)
	$(call step,cc,$< ($(BACKEND))) $(CC) -std=c11 -fPIC $(WARNINGS) $(CFLAGS) $(RUNTIME_FLAGS) -MMD -MP -c $< -o $@

$(OBJ)/%.cpp.o: runtime/%.cpp
	@mkdir -p $(@D)
	$(call step,c++,$< ($(BACKEND))) $(CXX) -std=c++17 -fPIC $(WARNINGS) $(CXXFLAGS) $(RUNTIME_FLAGS) -MMD -MP -c $< -o $@

$(OBJ)/%.cu.o: runtime/%.cu
	@mkdir -p $(@D)
	$(call step,$(if $(filter cpu,$(BACKEND)),c++,nvcc),$< ($(BACKEND))) \
	$(COMPILE_CU) $(RUNTIME_FLAGS) -MMD -MP -c $< -o $@

# The launch code embeds the device headers, for kernels that it compiles at run time.
DEVICE_HEADERS := $(sort $(wildcard runtime/include/cufc/*.* runtime/include/cufc/*/*.cuh))
$(filter $(OBJ)/launch/%,$(NATIVE_OBJECTS)): $(BUILD)/gen/device_headers.inc
$(BUILD)/gen/device_headers.inc: $(DEVICE_HEADERS)
	@mkdir -p $(@D)
	@printf 'HEADER(%s, "%s", "%s")\n' \
	    $(foreach path,$^,$(subst .,_,$(notdir $(path))) $(path:runtime/include/%=%) $(path)) >$@.$(BACKEND)
	@mv $@.$(BACKEND) $@

# cufc compiles its own Fortran modules. KEEP_MODULES=1 keeps them when only cufc has changed.
ifeq ($(MAKECMDGOALS),library)
OWN_CUFC := $(CUFC) --backend=$(BACKEND) --runtime -Iruntime -I$(BUILD)/gen -module $(LIB)/modules
$(foreach source,$(FORTRAN_SOURCES),$(eval $(OBJ)/$(basename $(source)).o: $(source)))
$(FORTRAN_OBJECTS): $(if $(KEEP_MODULES),,$(CUFC)) | $(STAND_INS)
	@mkdir -p $(@D)
	$(call step,cufc,$(filter $(FORTRAN_SOURCES),$^) ($(BACKEND))) \
	$(OWN_CUFC) -O2 -fPIC $(ARCHITECTURES:%=-gpu=cc%) -MMD -MP -c $(filter $(FORTRAN_SOURCES),$^) -o $@

$(OBJ)/modules.d: $(FORTRAN_SOURCES) | $(GENERATED_SOURCES)
	@mkdir -p $(@D)
	@$(OWN_CUFC) --scan -o '$(OBJ)/%.o' -MF $@ $^
include $(OBJ)/modules.d
-include $(FORTRAN_OBJECTS:.o=.d)
endif

-include $(NATIVE_OBJECTS:.o=.d) $(OPENMP_OBJECT:.o=.d)

tidy/%: $(BUILD)/gen/device_headers.inc
	@$(TIDY) $* -- $(if $(filter %.cu,$*),-x c++ -std=c++17,-std=c11) $(RUNTIME_FLAGS)
