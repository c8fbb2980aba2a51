# make             build build/cleave; installs nothing
# make demo        build and run examples/minitorch, split and then merged
# make test        the unit and end-to-end tests; PYTEST_FLAGS='-k word' picks among the latter
# make test-real   the slow tests, on real libraries
# make bench       time cleave beside its peers
# make lint        every linter; FILES='gen/plan lua' picks files and folders
# make fuzz        the parsers under libFuzzer; see tests/fuzz/fuzz.mk
# make deb         a Debian package, in build/
# make dist        a source archive, in build/
# make install     into PREFIX, under DESTDIR
# make docs        rewrite the pages that come from tables in the code
#
# From demo to deb, each installs the packages that it lacks, on Debian and Ubuntu.
# SANITIZE=1 builds with ASan and UBSan; give it a BUILD folder of its own.

BUILD ?= build
CFLAGS ?= -O2 -g
PREFIX ?= /usr/local

LUA := $(shell for name in lua5.4 lua-5.4 lua54 lua; do \
    pkg-config --exists $$name 2>/dev/null && echo $$name && break; done)
MODULES := $(LUA) libelf libdw jansson libzstd liblz4
CLANG_C := $(lastword $(shell ls -dv /usr/lib/llvm-*/include/clang-c/Index.h 2>/dev/null))
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes $(if $(CI),-Werror)
COMPILE_FLAGS := -std=c11 -D_GNU_SOURCE -Igen $(WARNINGS) \
    $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(MODULES) 2>/dev/null)) \
    $(CLANG_C:%/clang-c/Index.h=-isystem %)
LIBRARIES := $(shell pkg-config --libs $(MODULES) 2>/dev/null) -lsupc++ -lm -ldl -pthread

ifdef SANITIZE
override CFLAGS += -DCLEAVE_SANITIZE -fsanitize=address,undefined -fno-sanitize-recover=all
# GCC's shared runtimes ignore UBSan's log_path, which the tests rely on. Clang's are static.
LIBRARIES += $(if $(findstring clang,$(shell $(CC) --version)),,-static-libasan -static-libubsan)
endif

SOURCES := $(sort $(shell find gen -name '*.c' ! -name compile_lua.c))
EMBEDDED := $(patsubst lua/%.lua,$(BUILD)/lua/%.luac, \
    $(sort $(shell find lua templates -type f 2>/dev/null)))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/embedded_files.o $(BUILD)/all_commands.o
CMAKE_PACKAGE := $(patsubst templates/cmake/%,$(BUILD)/share/cmake/Cleave/%, \
    $(wildcard templates/cmake/*) templates/cmake/CleaveConfigVersion.cmake)
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(sort $(wildcard tests/unit/*/*_test.c)))

.PHONY: all unit demo test test-real bench lint fuzz-packages docs install dist deb clean FORCE
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/cleave $(CMAKE_PACKAGE)

$(BUILD)/cleave: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(BUILD)/has-packages:
	@CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' .ci/packages check build
	@mkdir -p $(@D) && touch $@

$(BUILD)/%.o: %.c | $(BUILD)/has-packages
	@mkdir -p $(@D)
	$(CC) $(COMPILE_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/%.o: $(BUILD)/%.c | $(BUILD)/has-packages
	$(CC) $(COMPILE_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# Rewritten only when a file comes or goes.
$(BUILD)/inventory: FORCE
	@mkdir -p $(@D)
	@echo $(SOURCES) $(EMBEDDED) | cmp -s - $@ || echo $(SOURCES) $(EMBEDDED) >$@

$(BUILD)/compile_lua: $(BUILD)/gen/manifest/lua/compile_lua.o
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(BUILD)/lua/%.luac: lua/%.lua $(BUILD)/compile_lua
	@mkdir -p $(@D)
	$(BUILD)/compile_lua $< >$@

$(BUILD)/embedded_files.c: gen/embed.sh $(EMBEDDED) $(BUILD)/inventory
	gen/embed.sh $(BUILD) $(EMBEDDED) >$@

$(BUILD)/all_commands.c: gen/list_commands.sh $(BUILD)/inventory
	gen/list_commands.sh $(filter gen/cli/commands/%,$(SOURCES)) >$@

$(BUILD)/libcleave.a: $(filter-out %/main.o,$(OBJECTS))
	rm -f $@ && $(AR) qcsT $@ $^

$(BUILD)/tests/unit/%_test: $(BUILD)/tests/unit/%_test.o $(BUILD)/libcleave.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES) -lcmocka

unit: $(UNIT_TESTS)
	@for test in $^; do $$test || exit 1; done

# Compiler flags depend on what is installed, so whatever follows an install runs in a new make.
NEED := @.ci/packages install build
AGAIN = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
E2E ?= tests/e2e
PYTHON ?= $$(.ci/packages python)
CLEAVE = "$(abspath $(BUILD)/cleave)"
PYTEST = env -u BUILD CLEAVE=$(CLEAVE) $(PYTHON) -m pytest -q -n $(shell nproc) $(PYTEST_FLAGS)

demo:
	$(NEED) demo
	@$(MAKE) $(AGAIN) -s all
	@$(MAKE) --no-print-directory -C examples/minitorch demo CLEAVE=$(CLEAVE)

test:
	$(NEED) demo test
	@$(MAKE) $(AGAIN) -s all unit fuzz-replay
	$(PYTEST) --dist loadfile $(E2E)

test-real:
	$(NEED) demo test toolchains real
	@$(MAKE) $(AGAIN) -s all
	$(PYTEST) --dist loadfile tests/real

bench:
	$(NEED) demo bench
	@$(MAKE) $(AGAIN) -s all
	CLEAVE=$(CLEAVE) $(PYTHON) tests/bench/run.py $(BENCH_FLAGS)

lint:
	$(NEED) lint
	@$(MAKE) $(AGAIN) -s --keep-going --output-sync lint-files

include tests/fuzz/fuzz.mk

fuzzer: | fuzz-packages
fuzz-packages:
	$(NEED) fuzz

ifneq ($(filter lint-files,$(MAKECMDGOALS)),)
include .ci/lint.mk
endif

docs: $(BUILD)/cleave
	$< step-manual markdown >$(BUILD)/commands.md && cp $(BUILD)/commands.md docs/
	$< step-manual fields >$(BUILD)/manifest-fields.md && cp $(BUILD)/manifest-fields.md docs/
	{ sed '/^| Code | Level/{n;q}' docs/findings.md && \
	    for code in $$(sed -n 's/.*ROW(CODE_.*"\(.*\)".*/\1/p' gen/check/code.h); do $< explain $$code | \
	    sed -z 's/^## \(\S*\) (\(\w*\))\n\n\([^\n]*\).*/| `\1` | \2 | \3 |\n/'; \
	    done; } >$(BUILD)/findings.md && cp $(BUILD)/findings.md docs/

$(BUILD)/share/cleave.1: $(BUILD)/cleave
	mkdir -p $(@D) && $< step-manual man >$@

$(BUILD)/share/completion.bash: $(BUILD)/cleave
	mkdir -p $(@D) && $< step-manual bash >$@

$(BUILD)/share/annotations.lua: $(BUILD)/cleave
	mkdir -p $(@D) && $< step-manual annotations >$@

# Laid out as it is installed, so find_package finds it with the build folder on PATH too.
$(BUILD)/share/cmake/Cleave/%: templates/cmake/%
	mkdir -p $(@D) && cp $< $@

$(BUILD)/share/cmake/Cleave/CleaveConfigVersion.cmake: templates/install/ConfigVersion.cmake.in \
    gen/base/version.h
	mkdir -p $(@D) && sed 's/@VERSION@/$(VERSION)/' $< >$@

ROOT = "$(DESTDIR)$(PREFIX)"

install: all $(addprefix $(BUILD)/share/,cleave.1 completion.bash annotations.lua)
	install -D $(BUILD)/cleave $(ROOT)/bin/cleave
	install -D -m 644 $(BUILD)/share/cleave.1 $(ROOT)/share/man/man1/cleave.1
	install -D -m 644 $(BUILD)/share/completion.bash $(ROOT)/share/bash-completion/completions/cleave
	install -D -m 644 $(BUILD)/share/annotations.lua $(ROOT)/share/cleave/annotations.lua
	install -D -m 644 -t $(ROOT)/share/cmake/Cleave $(CMAKE_PACKAGE)
	install -D -m 644 -t $(ROOT)/share/doc/cleave README.md LICENSE
	install -D -m 644 -t $(ROOT)/share/doc/cleave/docs $(wildcard docs/*.*)
	find examples lua/toolchains/common.lua -type d \( -name 'build*' -o -name __pycache__ \) -prune \
	    -o -type f -exec install -D -m 644 {} $(ROOT)/share/doc/cleave/{} \;

VERSION = $(shell sed -n 's/.*CLEAVE_VERSION "\(.*\)"/\1/p' gen/base/version.h)

# The same files give the same bytes, in a checkout or in an unpacked archive.
dist:
	@mkdir -p $(BUILD)
	if [ -e .git ]; then git ls-files -z; else \
	    find * .[!.]* -type d \( -name 'build*' -o -name __pycache__ \) -prune -o ! -type d -print0; \
	fi >$(BUILD)/shipped
	LC_ALL=C sort -z $(BUILD)/shipped | tar -czf $(BUILD)/cleave-$(VERSION).tar.gz --null -T - \
	    --transform 's|^|cleave-$(VERSION)/|S' --owner=0 --group=0 --numeric-owner --mode=go=rX \
	    --mtime=@$${SOURCE_DATE_EPOCH:-946684800}

deb:
	$(NEED) deb
	rm -rf $(BUILD)/deb
	@$(MAKE) $(AGAIN) -s install PREFIX=/usr DESTDIR=$(BUILD)/deb
	.ci/make-deb $(BUILD)/deb $(VERSION) $(BUILD)

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(UNIT_TESTS:=.d)
