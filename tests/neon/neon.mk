# Checks the NEON kernels on any machine: cross-compiled and run under qemu-user, they must give the hashes that plain
# C gives here.

NEON_CC := aarch64-linux-gnu-gcc
NEON_SOURCES := $(filter service/base/% service/voxel/grid/% service/voxel/blocks/% service/voxel/terrain/% service/voxel/generator/% \
	service/voxel/mesh/% service/voxel/picture/scenery.c service/voxel/picture/looks.c,$(PLAIN)) tests/unit/sample_chunks.c tests/neon/kernel_hashes.c
NEON_OBJECTS := $(NEON_SOURCES:%.c=build/arm64/%.o) $(foreach set,scalar neon,$(KERNELS:%.kernel.c=build/arm64/%.$(set).o))

# xxHash is used as a header, which is the same for every processor.
FLAGS_arm64 := -O3 -idirafter /usr/include
build/arm64/%: CC := $(NEON_CC)
build/arm64/%: LANGUAGE := $(filter-out -I/%,$(LANGUAGE))
$(foreach set,scalar neon,$(eval $(call kernel_rule,arm64,$(set))))

build/arm64/%.o: %.c
	$(call compile,$(FLAGS_arm64))

build/arm64/kernel_hashes: LIBRARIES := -static -lm
build/arm64/kernel_hashes: $(NEON_OBJECTS)
	$(call link,)

build/release/kernel_hashes: build/release/tests/neon/kernel_hashes.o build/release/tests/unit/sample_chunks.o \
		build/release/libvoxeld.a
	$(call link,$(FLAGS_release))

.PHONY: test-neon
test-neon: ## Check the NEON kernels' hashes under emulation
	@$(SETUP) build neon
	@$(SUBMAKE) build/arm64/kernel_hashes build/release/kernel_hashes
	@build/release/kernel_hashes scalar > build/arm64/expected
	@set -e; for set in scalar neon; do \
		qemu-aarch64 build/arm64/kernel_hashes $$set | diff build/arm64/expected -; \
		echo "arm64 $$set: the same hashes as plain C here"; \
	done

-include $(NEON_OBJECTS:.o=.d)
