# Every check of `make lint`. web-viewer/viewer.mk adds its own to LINT_TARGETS.

C_FILES := $(sort $(shell find api service storage tests -name node_modules -prune -o -name '*.[ch]' -print))
TIDY_STAMPS := $(patsubst %.c,build/tidy/%.ok,$(filter-out %.kernel.c,$(filter %.c,$(C_FILES)))) \
	$(foreach set,$(SIMD_SETS),$(patsubst %.kernel.c,build/tidy/%.$(set).ok,$(filter %.kernel.c,$(C_FILES))))

.PHONY: lint-all lint-format lint-includes lint-tidy format

lint-all: lint-format lint-includes lint-tidy $(LINT_TARGETS)
	@echo "lint: all checks passed"

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-includes:
	@sh .make/check-includes.sh

lint-tidy: $(TIDY_STAMPS)

# A verdict depends on the tool, its settings, the flags and every file that it read, comments included.
TIDY_CACHE = CCACHE_DEPEND=1 CCACHE_EXTRAFILES=.clang-tidy:.make/tidy.sh CCACHE_COMPILERCHECK='string:$(TIDY_BUILD)' ccache
TIDY_BUILD := $(shell stat -L -c '%s %Y' "$$(command -v clang-tidy)" 2>/dev/null)

define tidy
@mkdir -p $(@D)
@$(if $(BUILD_CACHE),$(TIDY_CACHE)) .make/tidy.sh $(LANGUAGE) $(WARNINGS) -Werror -Wno-missing-field-initializers $(1) \
	-MD -MF $(@:.ok=.d) -c $< -o $@
endef

build/tidy/%.ok: %.c .clang-tidy .make/lint.mk .make/tidy.sh
	$(call tidy,)

# With __SCE__, clang's immintrin.h declares only the enabled instruction sets, a small part of the whole.
define tidy_kernel_rule
build/tidy/%.$(1).ok: %.kernel.c .clang-tidy .make/lint.mk .make/tidy.sh
	$$(call tidy,$$(SIMD_$(1)) -D__SCE__)
endef
$(foreach set,$(SIMD_SETS),$(eval $(call tidy_kernel_rule,$(set))))

-include $(shell find build/tidy -name '*.d' 2>/dev/null)

format: $(FORMAT_TARGETS) ## Reformat all code
	@clang-format -i $(C_FILES)
