# The runs that are too long for `make test`.

.PHONY: soak fuzz fuzz-programs

soak: ## Run the crash, load, fault and replication tests at length; vary them with SEED=2
	@$(SETUP) build test
	@$(SUBMAKE) build/voxeld build/asan/voxeld build/tsan/voxeld $(TEST_MODULES)
	@SOAK=1 TEST_SECONDS=14400 $(MAKE) -k test-operations test-faults test-cluster test-sanitized; \
		code=$$?; $(PRINT_FAULT_COUNTS); exit $$code

# Fuzzing. Each tests/fuzz/*_fuzz.c is a libFuzzer target, and a .dict file beside it lists words for it to try.
# The inputs that a target finds are kept in build/fuzz, so that the next run carries on from them.

FUZZ_SECONDS ?= 60
FUZZ_TARGETS = $(or $(ONLY),$(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c)))
FLAGS_fuzz := $(FLAGS_asan) -fsanitize=fuzzer-no-link -Wno-missing-field-initializers

$(eval $(call variant_rules,fuzz))
$(foreach set,$(SIMD_SETS),$(eval $(call kernel_rule,fuzz,$(set))))
-include $(shell find build/fuzz -name '*.d' 2>/dev/null)

build/fuzz/%: override CC := clang
# The vector kernels parse nothing, and clang takes minutes to instrument them.
$(foreach set,$(SIMD_SETS),build/fuzz/%.$(set).o): FLAGS_fuzz := -O0 -w
build/fuzz/%_fuzz: build/fuzz/tests/fuzz/%_fuzz.o build/fuzz/tests/unit/scratch_folder.o \
		build/fuzz/libvoxeld.a build/embedded.o
	$(call link,$(FLAGS_fuzz) -fsanitize=fuzzer)

fuzz-programs: $(FUZZ_TARGETS:%=build/fuzz/%_fuzz)

fuzz: ## Fuzz each parser and decoder for FUZZ_SECONDS (60); pick some with ONLY="vox token"
	@$(SETUP) build fuzz
	@$(SUBMAKE) fuzz-programs
	@for target in $(FUZZ_TARGETS); do sh tests/fuzz/run.sh $$target $(FUZZ_SECONDS) || exit 1; done
