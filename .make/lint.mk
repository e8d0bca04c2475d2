# Every check of `make lint`. web-viewer/viewer.mk adds its own to LINT_TARGETS.

C_FILES := $(sort $(shell find api service storage tests -name node_modules -prune -o -name '*.[ch]' -print))
TIDY_STAMPS := $(patsubst %.c,build/tidy/%.ok,$(filter %.c,$(C_FILES)))

.PHONY: lint-all lint-format lint-includes lint-tidy format

lint-all: lint-format lint-includes lint-tidy $(LINT_TARGETS)
	@echo "lint: all checks passed"

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-includes:
	@sh .make/check-includes.sh

lint-tidy: $(TIDY_STAMPS)

# clang-tidy drops -MMD, so the preprocessor is asked directly for the headers that a file reads.
tidy = clang-tidy --quiet $< -- $(LANGUAGE) $(WARNINGS) -Werror -Wno-missing-field-initializers $(1) \
	-Wp,-dependency-file,$@$(2).d,-MT,$@,-MP > $@.log 2>&1 || { cat $@.log; exit 1; }

build/tidy/%.kernel.ok: %.kernel.c .clang-tidy .make/lint.mk
	@mkdir -p $(@D)
	@$(foreach set,$(SIMD_SETS),$(call tidy,$(SIMD_$(set)),.$(set));) touch $@

build/tidy/%.ok: %.c .clang-tidy .make/lint.mk
	@mkdir -p $(@D)
	@$(call tidy,); touch $@

-include $(shell find build/tidy -name '*.d' 2>/dev/null)

format: $(FORMAT_TARGETS) ## Reformat all code
	@clang-format -i $(C_FILES)
