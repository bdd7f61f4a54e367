# Settings shared by every part of the build. Override them on the command line or in local.mk.
-include local.mk

MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:

VERSION := 0.2.0
BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
CXXFLAGS ?= $(CFLAGS)
WERROR ?=
WARNINGS := -Wall -Wextra $(WERROR)
CUFC := $(BUILD)/bin/cufc
# The translator's folders. Each uses only those before it.
STAGES := base lexer parser sema ir lower codegen driver

# The same search as the driver's, in driver/tools/toolchain.c.
ifeq ($(origin NVCC),undefined)
NVCC := $(firstword $(CUFC_NVCC) $(if $(CUDA_HOME),$(wildcard $(CUDA_HOME)/bin/nvcc)) \
                    $(shell command -v nvcc))
endif
CUDA_ROOT := $(if $(NVCC),$(shell $(NVCC) --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^.. TOP=//p'))
CUDA_INCLUDE := $(patsubst %/,%,$(dir $(realpath $(firstword \
    $(wildcard $(if $(NVCC),$(CUDA_ROOT)/include/cuda_runtime.h /usr/include/cuda_runtime.h))))))
BACKENDS ?= cpu $(if $(NVCC),cuda)

# $(call step,ACTION,FILE) starts a command, and stands for it on the screen unless V=1 or -s is given.
IS_SILENT := $(findstring s,$(firstword -$(MAKEFLAGS)))
step = $(if $(filter 1,$(V))$(IS_SILENT),,@printf '  %-7s %s\n' $1 '$2';)

# $(call find,FOLDERS,PATTERNS): the matching files at any depth, sorted.
find = $(sort $(foreach entry,$(wildcard $(1:=/*)), \
                $(filter $(subst *,%,$2),$(entry)) $(call find,$(entry),$2)))
