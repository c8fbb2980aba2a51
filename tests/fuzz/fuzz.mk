# make fuzz          each target in turn under libFuzzer, ASan and UBSan; needs clang
#                    FUZZ_TARGETS='coff pe' picks some; FUZZ_SECONDS is for each
# make fuzz-replay   the corpus, with any compiler
#
# An input that breaks a parser is saved in FUZZ_BUILD. Once that is mended, add it to the corpus.

FUZZ_TARGETS ?= $(notdir $(wildcard tests/fuzz/corpus/*))
FUZZ_SECONDS ?= 300
FUZZ_BUILD ?= build-fuzz
FUZZ_CC ?= clang
FUZZ_SHARED := $(BUILD)/tests/fuzz/targets.o $(BUILD)/libcleave.a

.PHONY: fuzz fuzzer fuzz-replay

$(BUILD)/tests/fuzz/fuzzer: $(BUILD)/tests/fuzz/fuzzer.o $(FUZZ_SHARED)
	$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer -o $@ $^ $(LIBRARIES)

$(BUILD)/tests/fuzz/replay: $(BUILD)/tests/fuzz/replay.o $(FUZZ_SHARED)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

fuzzer:
	@$(MAKE) --no-print-directory -s $(FUZZ_BUILD)/tests/fuzz/fuzzer BUILD=$(FUZZ_BUILD) \
	    CC='$(FUZZ_CC)' SANITIZE=1 CFLAGS='-O1 -g -fsanitize=fuzzer-no-link'

fuzz: fuzzer
	@for target in $(FUZZ_TARGETS); do \
	    mkdir -p $(FUZZ_BUILD)/corpus/$$target && \
	    FUZZ_TARGET=$$target $(FUZZ_BUILD)/tests/fuzz/fuzzer -max_total_time=$(FUZZ_SECONDS) \
	        -timeout=25 -print_final_stats=1 -artifact_prefix=$(FUZZ_BUILD)/$$target- \
	        $(FUZZ_BUILD)/corpus/$$target tests/fuzz/corpus/$$target || exit 1; \
	done

fuzz-replay: $(BUILD)/tests/fuzz/replay
	@$< tests/fuzz/corpus/*/*

-include $(wildcard $(BUILD)/tests/fuzz/*.d)
