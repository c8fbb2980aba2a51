BUILD ?= build
CFLAGS ?= -O2 -g

MODULES := lua5.4 libelf jansson
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes $(if $(CI),-Werror)
COMPILE_FLAGS := -std=c11 -D_GNU_SOURCE -Igen $(WARNINGS) \
    $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(MODULES))) \
    $(addprefix -isystem ,$(lastword $(wildcard /usr/lib/llvm-*/include)))
LIBRARIES := $(shell pkg-config --libs $(MODULES)) -lsupc++ -lm -ldl -pthread

ifdef SANITIZE
override CFLAGS += -DCLEAVE_SANITIZE -fsanitize=address,undefined -fno-sanitize-recover=all
endif

SOURCES := $(sort $(shell find gen -name '*.c'))
EMBEDDED := $(sort $(shell find lua templates -type f 2>/dev/null))
COMMANDS := $(basename $(notdir $(filter gen/cli/commands/%,$(SOURCES))))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/embedded_files.o $(BUILD)/all_commands.o
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(sort $(wildcard tests/unit/*/*_test.c)))

.PHONY: all unit clean FORCE
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/cleave

$(BUILD)/cleave: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(COMPILE_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/%.o: $(BUILD)/%.c
	$(CC) $(COMPILE_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# Rewritten only when a file comes or goes.
$(BUILD)/inventory: FORCE
	@mkdir -p $(@D)
	@echo $(SOURCES) $(EMBEDDED) | cmp -s - $@ || echo $(SOURCES) $(EMBEDDED) >$@

$(BUILD)/embedded_files.c: gen/embed.sh $(EMBEDDED) $(BUILD)/inventory
	gen/embed.sh $(EMBEDDED) >$@

$(BUILD)/all_commands.c: $(BUILD)/inventory
	echo '#include "cli/command.h"' >$@
	echo '$(COMMANDS:%=extern const Command command_%;)' >>$@
	echo 'const Command *const all_commands[] = {$(COMMANDS:%=&command_%,) NULL};' >>$@

$(BUILD)/libcleave.a: $(filter-out %/main.o,$(OBJECTS))
	rm -f $@ && $(AR) qcsT $@ $^

$(BUILD)/tests/unit/%_test: $(BUILD)/tests/unit/%_test.o $(BUILD)/libcleave.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES) -lcmocka

unit: $(UNIT_TESTS)
	@for test in $^; do $$test || exit 1; done

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(UNIT_TESTS:=.d)
