/* generator.h: the land at revision 0.
 *
 * Generation is a pure function of the spec and the node: the same cells in any order, on any thread and with any
 * instruction set. A released version never changes its output.
 * Threads: a Generator is immutable; each thread brings its own scratch. */
#pragma once

#include "service/base/status.h"
#include "service/voxel/terrain/spec.h"

typedef struct Generator Generator;

extern const char *const generator_names[GENERATOR_COUNT];

/* The numeric parameters of a kind, in the order in which they are stored. */
const GeneratorParam *generator_params(GeneratorKind kind, int *count);
/* Whether a kind takes a palette and veins. */
bool generator_takes_own_blocks(GeneratorKind kind);
/* The newest version, endless, with standard parameters and layers. */
void generator_spec_init(GeneratorSpec *spec, GeneratorKind kind, int64_t seed);

/* Fails, naming the parameter, if the spec is out of range or of an unknown version. Copies what it needs,
 * but for the elevation. For `terrain` it costs as much as a few hundred chunks, so keep the result. */
Status generator_create(const GeneratorSpec *spec, Generator **generator);
void generator_destroy(Generator *generator);

/* One scratch serves any number of generators in turn, also after they are destroyed. */
GeneratorScratch *generator_scratch_create(void);
void generator_scratch_destroy(GeneratorScratch *scratch);

/* A sealed chunk, for chunk_release(). A coarse cell that straddles the bounds samples only inside them. */
Chunk *generator_generate(const Generator *generator, GeneratorScratch *scratch, NodePos node);

/* False only if neither this node nor any finer one inside it has a face to draw. Far cheaper than generating. */
bool generator_may_have_surface(const Generator *generator, GeneratorScratch *scratch, NodePos node);

/* The heights, in voxels, between which the top of every column of the nodes at (x, z) lies, at that level, water
 * and trees included. False if those columns hold only air. */
bool generator_top_range(const Generator *generator, GeneratorScratch *scratch, int lod, int32_t x, int32_t z,
                         int64_t *lowest, int64_t *highest);

/* The voxel for a newcomer's feet: on dry, open land inside the bounds, where there is any.
 * In an endless `terrain` world it is next to x = z = 0, and the view is best towards -z. */
VoxelPos generator_spawn(const Generator *generator, GeneratorScratch *scratch);

/* Outside this box is air. It is the bounds, or as much of them as a heightmap covers. */
VoxelBox generator_extent(const Generator *generator);

/* Where the blocks lie before the palette and the veins, in at most BLOCK_BUILTIN_COUNT entries. Returns their count.
 */
int generator_strata(const Generator *generator, Stratum *strata);

/* The lowest height down to which every level of the land is known to be the same as that at `y`. */
int64_t generator_alike_down_to(const Generator *generator, int64_t y);
