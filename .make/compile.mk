# The C build. Each variant compiles the same sources into its own folder, as libvoxeld.a and voxeld.

ifeq ($(origin CC),default)
CC := gcc
endif
PACKAGES := libmicrohttpd libwebsockets lmdb liblz4 jansson libpng zlib libdeflate libzip libjwt libcurl libnats

# CI and the lint add -Werror. A user's compiler may be newer, and know more warnings.
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef -Wvla
# Without contraction, floating-point results are the same on every processor.
LANGUAGE := -std=c11 -D_GNU_SOURCE -I. -ffp-contract=off -pthread $(shell pkg-config --cflags $(PACKAGES) 2>/dev/null)
LIBRARIES := -Wl,--as-needed $(shell pkg-config --libs $(PACKAGES) 2>/dev/null) -lm -pthread
# A sanitizer brings its own allocator.
build/release/% build/dist/%: LIBRARIES += -ljemalloc

VARIANTS := release asan tsan
# Some compilers, such as Ubuntu's, define _FORTIFY_SOURCE themselves.
FLAGS_release := -O3 -g -fstack-protector-strong -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
# A sanitizer's report needs only the lines, which compile far faster than full debugging information.
FLAGS_asan := -O1 -g1 -DSANITIZED -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -fno-omit-frame-pointer
FLAGS_tsan := -O1 -g1 -DSANITIZED -fsanitize=thread
# Little time is spent in these folders, so under a sanitizer optimising them costs more than it saves.
COLD_FOLDERS := api storage $(filter-out service/base service/voxel,$(wildcard service/*))
$(COLD_FOLDERS:%=build/asan/%/%.o): FLAGS_asan += -O0
$(COLD_FOLDERS:%=build/tsan/%/%.o): FLAGS_tsan += -O0
# Most is spent in these kernels, which then take half as long.
$(foreach set,avx2 avx512 neon,build/asan/service/voxel/terrain/%.$(set).o): FLAGS_asan += -O3

# service/base/simd.c checks for these features at start-up.
MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))
SIMD_SETS := scalar $(if $(filter x86_64,$(MACHINE)),avx2 avx512) $(if $(filter aarch64,$(MACHINE)),neon)
X86_BITS := -mavx2 -mbmi -mbmi2 -mlzcnt -mpopcnt
SIMD_scalar := -DSIMD_TARGET=scalar -DSIMD_TARGET_SCALAR
SIMD_avx2 := -DSIMD_TARGET=avx2 -DSIMD_TARGET_AVX2 $(X86_BITS)
SIMD_avx512 := -DSIMD_TARGET=avx512 -DSIMD_TARGET_AVX512 $(X86_BITS) \
	-mavx512f -mavx512bw -mavx512vl -mavx512dq -mavx512vbmi -mavx512vbmi2 -mprefer-vector-width=512
SIMD_neon := -DSIMD_TARGET=neon -DSIMD_TARGET_NEON

# Sanitized programs run where they are built, so they leave out kernels that this processor could never run.
ifeq ($(shell $(CC) -march=native -dM -E - < /dev/null 2>/dev/null | grep __AVX512VBMI2__),)
LEFT_OUT_asan := avx512
LEFT_OUT_tsan := avx512
build/asan/%.o build/tsan/%.o: LANGUAGE += -DSIMD_WITHOUT_AVX512
endif

# Without AVX, GCC notes how it would pass a ray's vectors, though all that takes one is inlined.
build/%/query/ray.scalar.o: LANGUAGE += -Wno-psabi

SOURCES := $(sort $(shell find api service storage -name '*.c' 2>/dev/null))
KERNELS := $(filter %.kernel.c,$(SOURCES))
PLAIN := $(filter-out $(KERNELS) api/cli/main.c,$(SOURCES))

# libjwt 3 has none of the functions that api/access calls, and 2 is untried.
WRONG_LIBJWT := $(shell pkg-config --exists 'libjwt >= 1.10' 'libjwt < 2' 2>/dev/null \
	|| pkg-config --modversion libjwt 2>/dev/null)

# In this mode ccache watches only the headers that are listed, so the system's must be too.
LIST_HEADERS := $(if $(CCACHE_DEPEND),-MD,-MMD)

define compile
$(if $(WRONG_LIBJWT),$(error voxeld needs libjwt 1.10 or a later 1.x, but pkg-config finds libjwt $(WRONG_LIBJWT)))
@mkdir -p $(@D)
@echo "  CC   $@"
@$(CC) $(LANGUAGE) $(WARNINGS) $(1) $(CFLAGS) $(LIST_HEADERS) -MP -c $< -o $@
endef

define link
@echo "  LINK $@"
@$(CC) $(1) $(LDFLAGS) $^ $(LIBRARIES) -o $@
endef

define kernel_rule
build/$(1)/%.$(2).o: %.kernel.c
	$$(call compile,$$(FLAGS_$(1)) $$(SIMD_$(2)))
endef

define variant_rules
build/$(1)/%.o: %.c
	$$(call compile,$$(FLAGS_$(1)))

build/$(1)/libvoxeld.a: $(PLAIN:%.c=build/$(1)/%.o) \
		$(foreach set,$(filter-out $(LEFT_OUT_$(1)),$(SIMD_SETS)),$(KERNELS:%.kernel.c=build/$(1)/%.$(set).o))
	@rm -f $$@
	@$$(AR) qcs $$@ $$^

build/$(1)/voxeld: build/$(1)/api/cli/main.o build/embedded.o build/$(1)/libvoxeld.a
	$$(call link,$$(FLAGS_$(1)))
endef

$(foreach variant,$(VARIANTS),$(eval $(call variant_rules,$(variant))) \
	$(foreach set,$(SIMD_SETS),$(eval $(call kernel_rule,$(variant),$(set)))))

build/voxeld: build/release/voxeld
	@cp -f $< $@

-include $(shell find $(VARIANTS:%=build/%) -name '*.d' 2>/dev/null)
