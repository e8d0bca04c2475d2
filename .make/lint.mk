# Every check of `make lint`. web-viewer/viewer.mk adds its own to LINT_TARGETS.

C_FILES := $(sort $(shell find api service storage tests -name node_modules -prune -o -name '*.[ch]' -print))
TIDY_SOURCES := $(filter %.c,$(C_FILES))
TIDY_STAMPS := $(patsubst %,build/tidy/%folder.ok,$(sort $(dir $(TIDY_SOURCES))))

.PHONY: lint-all lint-format lint-includes lint-tidy format

lint-all: lint-format lint-includes lint-tidy $(LINT_TARGETS)
	@echo "lint: all checks passed"

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-includes:
	@sh .make/check-includes.sh

lint-tidy: $(TIDY_STAMPS)

# clang-tidy is slow to start, so each run takes a folder: its changed sources, or all of them if anything else changed.
tidy = clang-tidy --quiet $(1) -- $(LANGUAGE) $(WARNINGS) -Werror -Wno-missing-field-initializers $(2) > $@.log 2>&1 \
	|| { cat $@.log; exit 1; };
outdated = $(if $(filter-out %.c,$?),$(filter %.c,$^),$?)
outdated_plain = $(filter-out %.kernel.c,$(outdated))
outdated_kernels = $(filter %.kernel.c,$(outdated))
# With __SCE__, clang's immintrin.h declares only the enabled instruction sets, a small part of the whole.
tidy_kernels = $(foreach set,$(SIMD_SETS),$(call tidy,$(1),$(SIMD_$(set)) -D__SCE__))
# Lists the project's own headers, with those of every instruction set.
list_headers = for set in $(if $(filter %.kernel.c,$^),$(foreach set,$(SIMD_SETS),'$(SIMD_$(set))'),''); do \
	$(CC) -I. -nostdinc $$set -MM -MP -MT $@ $(filter %.c,$^); done

$(foreach file,$(TIDY_SOURCES),$(eval build/tidy/$(dir $(file))folder.ok: $(file)))
$(TIDY_STAMPS): .clang-tidy .make/lint.mk
	@mkdir -p $(@D)
	@$(if $(outdated_plain),$(call tidy,$(outdated_plain))) $(if $(outdated_kernels),$(call tidy_kernels,$(outdated_kernels)))
	@$(list_headers) | sed 's/[^ ]*\.c\b//' > $@.d
	@touch $@

-include $(shell find build/tidy -name '*.d' 2>/dev/null)

format: $(FORMAT_TARGETS) ## Reformat all code
	@clang-format -i $(C_FILES)
