# Builds the translator.
BUILD ?= build
CFLAGS ?= -O2 -g
GLIB_CFLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags glib-2.0))
SOURCES := $(shell find src -name '*.c')
OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o)

all: $(OBJECTS)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) -std=c11 -D_GNU_SOURCE -Wall -Wextra -Werror -Isrc $(GLIB_CFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

-include $(OBJECTS:.o=.d)
