# Tests and benchmarks. A file named *_test.c or *_bench.c is a program; other C files beside it are shared support.

UNIT_PROGRAMS := $(basename $(wildcard tests/unit/*_test.c))
UNIT_SUPPORT := $(filter-out %_test.c,$(wildcard tests/unit/*.c))
BENCH_PROGRAMS := $(basename $(wildcard tests/bench/*_bench.c))
BENCH_SUPPORT := $(filter-out %_bench.c,$(wildcard tests/bench/*.c))

# There are many programs to link, and lld takes half the time.
QUICK_LINKER := $(if $(shell command -v ld.lld),-fuse-ld=lld)

define test_rules
build/$(1)/libtests.a: $(patsubst %.c,build/$(1)/%.o,$(UNIT_SUPPORT) $(BENCH_SUPPORT))
	@rm -f $$@
	@$$(AR) qcs $$@ $$^

build/$(1)/tests/unit/%_test build/$(1)/tests/bench/%_bench: LIBRARIES += -lcmocka
build/$(1)/tests/unit/%_test: build/$(1)/tests/unit/%_test.o build/$(1)/libtests.a build/$(1)/libvoxeld.a
	$$(call link,$$(FLAGS_$(1)) $(QUICK_LINKER))

build/$(1)/tests/bench/%_bench: build/$(1)/tests/bench/%_bench.o build/$(1)/libtests.a build/$(1)/libvoxeld.a
	$$(call link,$$(FLAGS_$(1)))
endef
$(foreach variant,$(VARIANTS),$(eval $(call test_rules,$(variant))))

# Debian 12 has Embree 3, and Debian 13 has 4.
build/release/tests/bench/picture_bench: LIBRARIES += -lembree$(if $(wildcard /usr/include/embree4),4,3)

UNIT_BINARIES := $(foreach variant,release asan,$(UNIT_PROGRAMS:%=build/$(variant)/%))

RUN_TESTS := bash .make/run-tests.sh

include tests/node.mk
include tests/faults.mk
include tests/long-runs.mk

.PHONY: test-programs test-unit bench-programs bench-all

test-programs: $(UNIT_BINARIES) build/asan/voxeld build/tsan/voxeld

# Each program runs as it is released, and again under AddressSanitizer and UBSan.
test-unit: $(UNIT_BINARIES)
	@$(RUN_TESTS) $(JOBS) $^

BENCH_SCRIPTS := $(sort $(wildcard tests/bench/*_bench.mjs))
BENCH_HELPERS := $(patsubst %.c,build/release/%,$(wildcard tests/bench/programs/*.c))
chosen = $(if $(ONLY),$(foreach part,$(ONLY),$(filter %/$(part)_bench %/$(part)_bench.mjs,$(1))),$(1))

$(BENCH_HELPERS): %: %.o build/release/libtests.a build/release/libvoxeld.a
	$(call link,$(FLAGS_release))

bench-programs: build/voxeld $(BENCH_PROGRAMS:%=build/release/%) $(BENCH_HELPERS) $(TEST_MODULES) $(CLIENT_STAMP)

bench-all:
	@set -e; $(foreach program,$(call chosen,$(BENCH_PROGRAMS)),build/release/$(program);) \
		$(foreach script,$(call chosen,$(BENCH_SCRIPTS)),node $(script);)
