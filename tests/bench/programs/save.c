/* For import_bench.mjs.
 *
 *   save write FOLDER SIDE    makes a save of SIDE by SIDE regions in the layout of 1.20, with the spawn in the middle
 *   save inflate FILE...      inflates each chunk of these regions with libdeflate, and does nothing else
 *
 * The land is our own terrain, dressed as the game's: bedrock, deepslate, lumps of other rock, ores, plants and a few
 * houses. Each chunk has the light, heightmaps and biomes that the game stores too. */
#include "service/base/hash.h"
#include "service/runtime/thread.h"
#include "service/voxel/blocks/block_type.h"
#include "service/voxel/formats/minecraft/nbt.h"
#include "service/voxel/generator/generator.h"

#include <libdeflate.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

enum { BOTTOM = -64, HEIGHT = 384, SEA = 63, DATA_VERSION = 3700, SECTOR = 4096, STATES_MAX = 1024, NAME_BYTES = 160 };

/* Two by two of the game's chunks, by y, z and x. */
typedef struct {
    uint16_t cells[HEIGHT][CHUNK_SIDE][CHUNK_SIDE];
    int tops[CHUNK_SIDE][CHUNK_SIDE];
    ChunkPos pos;
    uint64_t random;
    char names[STATES_MAX][NAME_BYTES];
    uint64_t hashes[STATES_MAX];
    int name_count;
} Stack;

static Generator *generator;
static const char *folder;
static int side;
static _Atomic int next_region;

static int pick(Stack *stack, int bound)
{
    stack->random = stack->random * 6364136223846793005u + 1442695040888963407u;
    return (int)((stack->random >> 33) % (uint64_t)bound);
}

static uint16_t state_of(Stack *stack, const char *name)
{
    const uint64_t hash = hash_bytes(name, strlen(name), 0);
    for (int i = 0; i < stack->name_count; i++)
        if (stack->hashes[i] == hash) return (uint16_t)i;
    stack->hashes[stack->name_count] = hash;
    snprintf(stack->names[stack->name_count], NAME_BYTES, "%s", name);
    return (uint16_t)stack->name_count++;
}

static char *spelt(char *name, int length)
{
    return length < NAME_BYTES ? name : NULL;
}

#define STATE(...) state_of(stack, spelt(spelling, snprintf(spelling, NAME_BYTES, __VA_ARGS__)))
static _Thread_local char spelling[NAME_BYTES];

/* By built-in id, and then the rest of those that are known by number. */
enum { DEEPSLATE = BLOCK_BUILTIN_COUNT, BEDROCK };
static const char *const land_states[] = {"air",
                                          "stone",
                                          "dirt",
                                          "grass_block snowy=false",
                                          "sand",
                                          "snow_block",
                                          "water level=0",
                                          "oak_log axis=y",
                                          "oak",
                                          "oak_planks",
                                          "glass",
                                          "coal_ore",
                                          "iron_ore",
                                          "gold_ore",
                                          "gravel",
                                          "podzol snowy=false",
                                          "birch_log axis=y",
                                          "birch",
                                          "spruce_log axis=y",
                                          "spruce",
                                          "cherry",
                                          "deepslate axis=y",
                                          "bedrock"};

static bool is_leaves(int block)
{
    return block == BLOCK_LEAVES || block == BLOCK_BIRCH_LEAVES || block == BLOCK_PINE_LEAVES ||
           block == BLOCK_AUTUMN_LEAVES;
}

static void generate(Stack *stack, GeneratorScratch *scratch)
{
    for (int base = 0; base < HEIGHT; base += CHUNK_SIDE) {
        const NodePos node = {0, {{stack->pos.x, (base + BOTTOM) / CHUNK_SIDE, stack->pos.z}}};
        Chunk *chunk = generator_generate(generator, scratch, node);
        if (chunk_is_all(chunk, BLOCK_AIR)) memset(stack->cells[base], 0, CHUNK_CELLS * sizeof(uint16_t));
        for (int i = 0; i < CHUNK_CELLS && !chunk_is_all(chunk, BLOCK_AIR); i++) {
            const int x = i >> 10, y = base + (i >> 5 & 31), z = i & 31;
            uint16_t block = chunk_get(chunk, i);
            if (block == BLOCK_DRY_GRASS) block = BLOCK_GRASS;
            if (block == BLOCK_STONE && y < 72 && (y < 64 || 64 + pick(stack, 8) >= y)) block = DEEPSLATE;
            if (y < 5 && pick(stack, 5) >= y) block = BEDROCK;
            if (is_leaves(block))
                block = STATE("%s_leaves distance=%d persistent=false waterlogged=false", land_states[block],
                              1 + (x / 2 + y + z / 2) % 4);
            stack->cells[y][z][x] = block;
            if (block) stack->tops[z][x] = y;
        }
        chunk_release(chunk);
    }
}

static void add_lump(Stack *stack, uint16_t in_stone, uint16_t in_deepslate, int radius)
{
    const int cx = pick(stack, CHUNK_SIDE), cz = pick(stack, CHUNK_SIDE), cy = pick(stack, stack->tops[cz][cx] + 1);
    for (int y = GREATER(cy - radius, 0); y <= LESSER(cy + radius, HEIGHT - 1); y++)
        for (int z = GREATER(cz - radius, 0); z <= LESSER(cz + radius, CHUNK_SIDE - 1); z++)
            for (int x = GREATER(cx - radius, 0); x <= LESSER(cx + radius, CHUNK_SIDE - 1); x++) {
                uint16_t *cell = &stack->cells[y][z][x];
                if ((x - cx) * (x - cx) + (y - cy) * (y - cy) + (z - cz) * (z - cz) > radius * radius) continue;
                *cell = *cell == BLOCK_STONE ? in_stone : *cell == DEEPSLATE ? in_deepslate : *cell;
            }
}

static void add_rocks(Stack *stack)
{
    static const char *const rocks[] = {"granite", "diorite",  "andesite", "granite",
                                        "diorite", "andesite", "dirt",     "gravel"};
    static const char *const ores[] = {
        "copper_ore", "coal_ore", "iron_ore", "gold_ore", "lapis_ore", "diamond_ore", "redstone_ore lit=false"};
    for (int i = 0; i < 90; i++)
        add_lump(stack, state_of(stack, rocks[pick(stack, COUNT_OF(rocks))]), STATE("%s", i % 4 ? "tuff" : "gravel"),
                 3 + pick(stack, 3));
    for (int i = 0; i < 300; i++) {
        const char *ore = ores[pick(stack, COUNT_OF(ores))];
        add_lump(stack, state_of(stack, ore), STATE("deepslate_%s", ore), 1);
    }
}

static void add_plants(Stack *stack)
{
    static const char *const sides[] = {"false", "true"};
    static const char *const flowers[] = {"poppy", "dandelion", "cornflower", "oxeye_daisy", "azure_bluet", "fern"};
    for (int i = 0; i < CHUNK_AREA; i++) {
        const int x = i % CHUNK_SIDE, z = i / CHUNK_SIDE, chance = pick(stack, 100);
        int y = stack->tops[z][x];
        if (stack->cells[y][z][x] == BLOCK_GRASS && chance < 14)
            stack->cells[y + 1][z][x] =
                state_of(stack, chance < 2 ? flowers[pick(stack, COUNT_OF(flowers))] : "short_grass");
        if (stack->cells[y][z][x] == BLOCK_WATER && chance < 10) {
            while (stack->cells[y - 1][z][x] == BLOCK_WATER) y--;
            stack->cells[y][z][x] = chance < 2 ? STATE("kelp age=%d", pick(stack, 25)) : STATE("seagrass");
        }
        for (y = 8; chance > 90 && y < stack->tops[z][x] - 20; y++)
            if (!stack->cells[y][z][x] && stack->cells[y + 1][z][x] && pick(stack, 3) == 0)
                stack->cells[y][z][x] =
                    STATE("glow_lichen down=false east=%s north=%s south=false up=true waterlogged=false west=false",
                          sides[pick(stack, 2)], sides[pick(stack, 2)]);
    }
}

static bool is_level_lawn(const Stack *stack, int x0, int z0, int width, int depth, int *floor)
{
    int low = HEIGHT, high = 0;
    for (int z = z0; z < z0 + depth; z++)
        for (int x = x0; x < x0 + width; x++) {
            if (stack->cells[stack->tops[z][x]][z][x] != BLOCK_GRASS) return false;
            low = LESSER(low, stack->tops[z][x]);
            high = GREATER(high, stack->tops[z][x]);
        }
    *floor = high;
    return high - low <= 2;
}

static void add_house(Stack *stack)
{
    enum { WIDTH = 9, DEPTH = 7, WALL = 4 };
    static const char *const woods[] = {"oak", "spruce", "birch", "dark_oak", "acacia", "mangrove"};
    const int x0 = 1 + pick(stack, CHUNK_SIDE - WIDTH - 2), z0 = 1 + pick(stack, CHUNK_SIDE - DEPTH - 2);
    const char *wood = woods[pick(stack, 3)], *roof = woods[1 + pick(stack, 5)];
    int floor;
    if (!is_level_lawn(stack, x0, z0, WIDTH, DEPTH, &floor)) return;
#define AT(x, y, z) stack->cells[floor + (y)][z0 + (z)][x0 + (x)]
    for (int z = 0; z < DEPTH; z++)
        for (int x = 0; x < WIDTH; x++) {
            const bool is_end = x == 0 || x == WIDTH - 1, is_side = z == 0 || z == DEPTH - 1;
            for (int y = -2; y <= WALL + (is_end ? LESSER(z, DEPTH - 1 - z) : 0); y++)
                AT(x, y, z) = y <= 0                ? STATE("cobblestone")
                              : is_end && is_side   ? STATE("%s_log axis=y", wood)
                              : !is_end && !is_side ? BLOCK_AIR
                              : y == 2 && (is_end ? z == 3 : x % 4 == 2)
                                  ? STATE("glass_pane east=%s north=%s south=%s waterlogged=false west=%s",
                                          is_end ? "false" : "true", is_end ? "true" : "false",
                                          is_end ? "true" : "false", is_end ? "false" : "true")
                                  : STATE("%s_planks", wood);
        }
    for (int z = -1; z <= DEPTH; z++)
        for (int x = -1; x <= WIDTH; x++)
            AT(x, WALL + 1 + LESSER(z, DEPTH - 1 - z), z) =
                z == DEPTH / 2 ? STATE("%s_slab type=bottom waterlogged=false", roof)
                               : STATE("%s_stairs facing=%s half=bottom shape=straight waterlogged=false", roof,
                                       z < DEPTH / 2 ? "south" : "north");
    for (int y = 1; y <= 2; y++)
        AT(4, y, DEPTH - 1) =
            STATE("%s_door facing=north half=%s hinge=left open=false powered=false", roof, y == 1 ? "lower" : "upper");
    AT(3, 2, DEPTH) = AT(5, 2, DEPTH) = STATE("wall_torch facing=south");
    AT(1, 1, 1) = STATE("chest facing=south type=single waterlogged=false");
    AT(2, 1, 1) = STATE("lantern hanging=false waterlogged=false");
#undef AT
}

static void put_big_endian(Buffer *out, uint64_t value, int size)
{
    while (size-- > 0) buffer_put_u8(out, (uint8_t)(value >> 8 * size));
}

static void put_text(Buffer *out, const char *name, const char *prefix, const char *text)
{
    if (name) nbt_put_field(out, NBT_STRING, name);
    put_big_endian(out, strlen(prefix) + strlen(text), 2);
    buffer_put_text(out, prefix);
    buffer_put_text(out, text);
}

static void put_state(Buffer *out, const char *state)
{
    char copy[NAME_BYTES], *rest = strcpy(copy, state);
    const char *block = strsep(&rest, " ");
    if (rest) {
        nbt_put_field(out, NBT_COMPOUND, "Properties");
        while (rest) {
            const char *key = strsep(&rest, "=");
            put_text(out, key, "", strsep(&rest, " "));
        }
        nbt_put_end(out);
    }
    put_text(out, "Name", "minecraft:", block);
    nbt_put_end(out);
}

static void put_packed(Buffer *out, const char *name, const uint16_t *values, int count, int bits)
{
    const int per_long = 64 / bits;
    nbt_put_field(out, NBT_LONG_ARRAY, name);
    put_big_endian(out, (uint64_t)((count + per_long - 1) / per_long), 4);
    for (int start = 0; start < count; start += per_long) {
        uint64_t word = 0;
        for (int i = 0; i < per_long && start + i < count; i++) word |= (uint64_t)values[start + i] << i * bits;
        buffer_put_u64(out, __builtin_bswap64(word));
    }
}

/* Not the true light, but like it in where it is stored and how well it packs. */
static void put_light(Buffer *out, const Stack *stack, int x0, int y0, int z0)
{
    uint8_t sky[2048] = {0}, glow[2048] = {0};
    bool has_sky = false, has_glow = false;
    for (int i = 0; i < 4096; i++) {
        const int x = x0 + (i & 15), y = y0 + (i >> 8), z = z0 + (i >> 4 & 15), depth = stack->tops[z][x] - y;
        const int block = stack->cells[y][z][x];
        const bool is_open = block == BLOCK_AIR || block == BLOCK_WATER;
        const int near = 9 - abs(x % 16 - 8) / 2 - abs(y % 16 - 8) / 2 - abs(z % 16 - 8) / 2;
        if (is_open && depth < 15) sky[i / 2] |= (uint8_t)((depth < 0 ? 15 : 14 - depth) << i % 2 * 4);
        if (is_open && depth >= 20 && near > 0) glow[i / 2] |= (uint8_t)(near << i % 2 * 4);
        has_sky |= depth > -17 && depth < 15;
        has_glow |= glow[i / 2] != 0;
    }
    if (has_sky) nbt_put_byte_array(out, "SkyLight", (Bytes){sky, sizeof sky});
    if (has_glow) nbt_put_byte_array(out, "BlockLight", (Bytes){glow, sizeof glow});
}

static void put_section(Buffer *out, const Stack *stack, int x0, int y0, int z0)
{
    uint16_t indices[4096], palette[STATES_MAX], places[STATES_MAX] = {0}, count = 0;
    for (int i = 0; i < 4096; i++) {
        const uint16_t state = stack->cells[y0 + (i >> 8)][z0 + (i >> 4 & 15)][x0 + (i & 15)];
        if (!places[state]) palette[(places[state] = ++count) - 1] = state;
        indices[i] = places[state] - 1;
    }
    nbt_put_field(out, NBT_COMPOUND, "block_states");
    if (count > 1) put_packed(out, "data", indices, 4096, GREATER(32 - __builtin_clz(count - 1u), 4));
    nbt_put_list(out, "palette", NBT_COMPOUND, count);
    for (int i = 0; i < count; i++) put_state(out, stack->names[palette[i]]);
    nbt_put_end(out);
    nbt_put_field(out, NBT_COMPOUND, "biomes");
    nbt_put_list(out, "palette", NBT_STRING, 1);
    put_text(out, NULL, "minecraft:", "forest");
    nbt_put_end(out);
    if (y0 < stack->tops[z0 + 8][x0 + 8] + 48) put_light(out, stack, x0, y0, z0);
    nbt_put_integer(out, NBT_BYTE, "Y", (y0 + BOTTOM) / 16);
    nbt_put_end(out);
}

static void put_chests(Buffer *out, Stack *stack, int x0, int z0)
{
    const uint16_t chest = STATE("chest facing=south type=single waterlogged=false");
    Buffer items = {0};
    uint32_t count = 0;
    for (int i = 0; i < 256 * 4; i++) {
        const int x = x0 + (i & 15), z = z0 + (i >> 4 & 15), y = stack->tops[z][x] + (i >> 8);
        if (stack->cells[y][z][x] != chest) continue;
        put_text(&items, "id", "minecraft:", "chest");
        nbt_put_integer(&items, NBT_INT, "x", stack->pos.x * CHUNK_SIDE + x);
        nbt_put_integer(&items, NBT_INT, "y", y + BOTTOM);
        nbt_put_integer(&items, NBT_INT, "z", stack->pos.z * CHUNK_SIDE + z);
        nbt_put_list(&items, "Items", NBT_COMPOUND, 9);
        for (int slot = 0; slot < 9; slot++) {
            nbt_put_integer(&items, NBT_BYTE, "Slot", slot);
            put_text(&items, "id", "minecraft:", slot % 2 ? "bread" : "torch");
            nbt_put_integer(&items, NBT_BYTE, "Count", 1 + pick(stack, 64));
            nbt_put_end(&items);
        }
        nbt_put_end(&items);
        count++;
    }
    nbt_put_list(out, "block_entities", NBT_COMPOUND, count);
    buffer_put(out, items.data, items.size);
    buffer_free(&items);
}

static void put_column(Buffer *out, Stack *stack, int x0, int z0)
{
    static const char *const heightmaps[] = {"OCEAN_FLOOR", "MOTION_BLOCKING_NO_LEAVES", "MOTION_BLOCKING",
                                             "WORLD_SURFACE"};
    nbt_put_field(out, NBT_COMPOUND, "");
    put_text(out, "Status", "minecraft:", "full");
    nbt_put_integer(out, NBT_INT, "zPos", 2 * stack->pos.z + z0 / 16);
    put_chests(out, stack, x0, z0);
    nbt_put_integer(out, NBT_INT, "yPos", BOTTOM / 16);
    nbt_put_integer(out, NBT_LONG, "LastUpdate", pick(stack, 100000));
    nbt_put_integer(out, NBT_INT, "xPos", 2 * stack->pos.x + x0 / 16);
    uint16_t tops[256];
    for (int i = 0; i < 256; i++) tops[i] = (uint16_t)(stack->tops[z0 + i / 16][x0 + i % 16] + 1);
    nbt_put_field(out, NBT_COMPOUND, "Heightmaps");
    for (size_t i = 0; i < COUNT_OF(heightmaps); i++) put_packed(out, heightmaps[i], tops, 256, 9);
    nbt_put_end(out);
    nbt_put_list(out, "sections", NBT_COMPOUND, HEIGHT / 16);
    for (int y0 = 0; y0 < HEIGHT; y0 += 16) put_section(out, stack, x0, y0, z0);
    nbt_put_list(out, "PostProcessing", NBT_LIST, HEIGHT / 16);
    for (int i = 0; i < HEIGHT / 16; i++) put_big_endian(out, 0, 5);
    nbt_put_list(out, "block_ticks", NBT_END, 0);
    nbt_put_list(out, "fluid_ticks", NBT_END, 0);
    nbt_put_integer(out, NBT_INT, "DataVersion", DATA_VERSION);
    nbt_put_end(out);
}

static void write_file(const char *name, Bytes bytes)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes.data, bytes.size, 1, file) != 1 || fclose(file) != 0) abort();
}

static void add_record(Buffer *region, int slot, Bytes nbt, struct libdeflate_compressor *deflater)
{
    const size_t room = libdeflate_zlib_compress_bound(deflater, nbt.size), start = region->size;
    uint8_t *record = memset(buffer_reserve(region, room + 2 * SECTOR), 0, room + 2 * SECTOR);
    const size_t size = libdeflate_zlib_compress(deflater, nbt.data, nbt.size, record + 5, room);
    const uint32_t sectors = (uint32_t)(size + 5 + SECTOR - 1) / SECTOR;
    memcpy(record, &(uint32_t){__builtin_bswap32((uint32_t)size + 1)}, 4);
    record[4] = 2;
    memcpy(region->data + 4 * slot, &(uint32_t){__builtin_bswap32((uint32_t)(start / SECTOR) << 8 | sectors)}, 4);
    region->size += (size_t)sectors * SECTOR;
}

static void *write_regions(void *unused)
{
    GeneratorScratch *scratch = generator_scratch_create();
    struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(6);
    Stack *stack = memory_zeroed(1, sizeof *stack);
    for (size_t i = 0; i < COUNT_OF(land_states); i++) state_of(stack, land_states[i]);
    Buffer region = {0}, nbt = {0};
    for (int number; (number = next_region++) < side * side;) {
        const int x = number / side - side / 2, z = number % side - side / 2;
        memset(buffer_reserve(&region, 2 * SECTOR), 0, 2 * SECTOR);
        region.size = 2 * SECTOR;
        for (int i = 0; i < 256; i++) {
            stack->pos = (ChunkPos){{16 * x + i % 16, 0, 16 * z + i / 16}};
            stack->random = hash_bytes(&stack->pos, sizeof stack->pos, 0);
            generate(stack, scratch);
            add_rocks(stack);
            add_plants(stack);
            add_house(stack);
            for (int quarter = 0; quarter < 4; quarter++, nbt.size = 0) {
                put_column(&nbt, stack, quarter % 2 * 16, quarter / 2 * 16);
                add_record(&region, (i / 16 * 2 + quarter / 2) * 32 + i % 16 * 2 + quarter % 2, buffer_bytes(&nbt),
                           deflater);
            }
        }
        char name[64];
        snprintf(name, sizeof name, "region/r.%d.%d.mca", x, z);
        write_file(name, buffer_bytes(&region));
        region.size = 0;
    }
    return unused;
}

static void write_level(void)
{
    const VoxelPos spawn = generator_spawn(generator, generator_scratch_create());
    Buffer nbt = {0};
    nbt_put_field(&nbt, NBT_COMPOUND, "");
    nbt_put_field(&nbt, NBT_COMPOUND, "Data");
    for (int axis = 0; axis < 3; axis++)
        nbt_put_integer(&nbt, NBT_INT, (const char *[]){"SpawnX", "SpawnY", "SpawnZ"}[axis], spawn.axis[axis]);
    nbt_put_end(&nbt);
    nbt_put_end(&nbt);
    uint8_t file[256];
    write_file("level.dat", (Bytes){file, libdeflate_gzip_compress(libdeflate_alloc_compressor(6), nbt.data, nbt.size,
                                                                   file, sizeof file)});
}

static void set_param(GeneratorSpec *spec, const char *name, double value)
{
    int count;
    const GeneratorParam *params = generator_params(spec->kind, &count);
    for (int i = 0; i < count; i++)
        if (strcmp(params[i].name, name) == 0) spec->params[i] = value;
}

static int write_save(void)
{
    GeneratorSpec spec;
    generator_spec_init(&spec, GENERATOR_TERRAIN, 1);
    set_param(&spec, "sea_level", SEA);
    set_param(&spec, "height_range", 190);
    if (generator_create(&spec, &generator) != STATUS_OK) abort();
    char path[4096];
    snprintf(path, sizeof path, "%s/region", folder);
    mkdir(folder, 0777);
    mkdir(path, 0777);
    pthread_t threads[64];
    const int count = LESSER(thread_usable_cores(), (int)COUNT_OF(threads));
    for (int i = 0; i < count; i++) threads[i] = thread_start("save", write_regions, NULL);
    for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
    write_level();
    return 0;
}

/* Only the calls of libdeflate are timed, and not the reading of the files. */
static int inflate_regions(int count, char **paths)
{
    static uint8_t file[32 << 20], nbt[4 << 20];
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    size_t chunks = 0, packed = 0, unpacked = 0;
    clock_t spent = 0;
    for (int i = 0; i < count; i++) {
        FILE *stream = fopen(paths[i], "rb");
        if (!stream || fread(file, 1, sizeof file, stream) < SECTOR || fclose(stream) != 0) abort();
        spent -= clock();
        for (const uint8_t *entry = file; entry < file + SECTOR; entry += 4) {
            const uint8_t *record = file + (size_t)(entry[0] << 16 | entry[1] << 8 | entry[2]) * SECTOR;
            if (record == file) continue;
            size_t size = (size_t)(record[1] << 16 | record[2] << 8 | record[3]) - 1;
            packed += size;
            if (libdeflate_zlib_decompress(inflater, record + 5, size, nbt, sizeof nbt, &size) != LIBDEFLATE_SUCCESS)
                abort();
            unpacked += size;
            chunks++;
        }
        spent += clock();
    }
    printf("result {\"chunks\":%zu,\"packed\":%zu,\"unpacked\":%zu,\"seconds\":%f}\n", chunks, packed, unpacked,
           (double)spent / CLOCKS_PER_SEC);
    return 0;
}

int main(int count, char **words)
{
    if (count > 2 && strcmp(words[1], "inflate") == 0) return inflate_regions(count - 2, words + 2);
    if (count != 4 || strcmp(words[1], "write") != 0) return 2;
    folder = words[2];
    side = (int)strtol(words[3], NULL, 10);
    return write_save();
}
