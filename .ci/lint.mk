# Each linter leaves a stamp per file, so that a second run reads only what has changed.

FILES ?= .
LINTED := $(patsubst ./%,%,$(shell find $(FILES) \( -name .git -o -name 'build*' \) -type d -prune \
    -o -type f -print))
LINTED := $(filter-out tests/cases/% tests/programs/% tests/fuzz/corpus/% shared/%,$(LINTED))

LINTED_C := $(filter gen/% tests/%,$(filter %.c %.h,$(LINTED)))
# A trap is compiled once for each of its units, for several platforms, and is odd on purpose.
TIDIED := $(filter-out tests/e2e/split/%,$(filter %.c,$(LINTED_C)))
stamps = $(patsubst %,$(BUILD)/lint/%.$1,$2)

.PHONY: lint-files
lint-files: $(call stamps,format,$(LINTED_C)) \
    $(call stamps,includes,$(filter gen/%,$(LINTED_C))) \
    $(call stamps,luacheck,$(filter %.lua,$(LINTED))) \
    $(call stamps,shellcheck,$(filter %.sh %.bash .ci/%,$(filter-out %.mk,$(LINTED)))) \
    $(call stamps,flake8,$(filter %.py,$(LINTED))) \
    $(call stamps,tidy,$(TIDIED))

STAMP = mkdir -p $(@D) && touch $@

$(BUILD)/lint/%.format: % .clang-format
	@clang-format --dry-run --Werror $< && $(STAMP)

$(BUILD)/lint/%.includes: % .ci/check-includes
	@.ci/check-includes $< && $(STAMP)

$(BUILD)/lint/%.luacheck: % .luacheckrc
	@report=$$(luacheck --formatter plain --codes $<) && $(STAMP) || { echo "$$report"; false; }

$(BUILD)/lint/%.shellcheck: %
	@shellcheck --format gcc $< && $(STAMP)

$(BUILD)/lint/%.flake8: % .flake8
	@flake8 $< && $(STAMP)

$(BUILD)/lint/%.tidy: % $(wildcard .clang-tidy tests/.clang-tidy)
	@mkdir -p $(@D) && $(CC) $(COMPILE_FLAGS) -MM -MP -MT $@ -MF $@.d $<
	@clang-tidy --quiet $< -- $(COMPILE_FLAGS) >$@.log 2>&1 && touch $@ || \
	    { grep 'error: ' $@.log; echo "  in full: $@.log"; false; }

-include $(call stamps,tidy.d,$(TIDIED))
