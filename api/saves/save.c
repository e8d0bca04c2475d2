#include "api/saves/save.h"

#include "api/saves/region_file.h"
#include "service/base/memory.h"
#include "service/base/text.h"
#include "service/voxel/formats/anvil/column.h"

#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>

#define REGION_FOLDER "region/"
#define NETHER "minecraft:the_nether"
#define END "minecraft:the_end"

/* The game ends 30 million voxels out, which is 58,594 regions. */
enum { REGION_COORDINATE_MAX = 1 << 20 };

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && text_equal_caseless(text + strlen(text) - strlen(end), end);
}

static const char *name_in(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool is_zip(const char *path)
{
    char magic[4] = "";
    FILE *file = fopen(path, "rbe");
    if (!file) return false;
    const bool has_magic = fread(magic, sizeof magic, 1, file) == 1 && memcmp(magic, "PK\3\4", sizeof magic) == 0;
    fclose(file);
    return ends_with(path, ".zip") || (has_magic && !ends_with(path, ".npz"));
}

bool save_is_meant(const char *path)
{
    struct stat facts;
    if (strcmp(path, "-") == 0 || stat(path, &facts) != 0) return false;
    return S_ISDIR(facts.st_mode) ||
           (S_ISREG(facts.st_mode) &&
            (ends_with(path, ".mca") || strcmp(name_in(path), "level.dat") == 0 || is_zip(path)));
}

/* Only the game's own spelling counts, so that no two files name one region. */
static bool parse_region_name(const char *name, ColumnPos *pos)
{
    char *rest, spelt[NAME_MAX];
    if (!starts_with(name, "r.")) return false;
    const long x = strtol(name + 2, &rest, 10), z = *rest ? strtol(rest + 1, NULL, 10) : 0;
    if (LESSER(x, z) < -REGION_COORDINATE_MAX || GREATER(x, z) > REGION_COORDINATE_MAX) return false;
    *pos = (ColumnPos){(int32_t)x, (int32_t)z};
    snprintf(spelt, sizeof spelt, "r.%ld.%ld.mca", x, z);
    return strcmp(name, spelt) == 0;
}

/* What a first look through the archive finds. The root is the shallowest folder that has a level.dat. If none has,
 * it is the shallowest that has regions. */
typedef struct {
    struct Root {
        int depth; /* 0 until one is found */
        char path[PATH_MAX], rival[PATH_MAX];
    } of_level, of_regions;
    bool has_mcregion, has_bedrock;
} Survey;

static void offer_root(struct Root *root, const char *path, size_t length)
{
    int depth = 1;
    for (size_t i = 0; i < length; i++) depth += path[i] == '/';
    if (length >= PATH_MAX || (root->depth && depth > root->depth)) return;
    const bool is_rival = depth == root->depth;
    if (is_rival && strlen(root->path) == length && starts_with(path, root->path)) return;
    root->depth = depth;
    root->rival[0] = '\0';
    text_copy(is_rival ? root->rival : root->path, length + 1, path);
}

static void survey_file(void *context, const char *path, uint64_t size)
{
    Survey *survey = context;
    const char *name = name_in(path);
    size_t folder = (size_t)(name - path);
    ColumnPos pos;
    if (strcmp(name, "level.dat") == 0) offer_root(&survey->of_level, path, folder);
    if (size && parse_region_name(name, &pos)) {
        const size_t last = strlen(REGION_FOLDER);
        const bool is_land = folder >= last && starts_with(name - last, REGION_FOLDER) &&
                             (folder == last || path[folder - last - 1] == '/');
        if (is_land || folder == 0) offer_root(&survey->of_regions, path, is_land ? folder - last : 0);
    }
    survey->has_mcregion |= ends_with(name, ".mcr");
    survey->has_bedrock |= ends_with(path, "db/CURRENT");
}

static Status find_root(const Archive *archive, Survey *survey, Save *save)
{
    TRY(archive_list(archive, survey_file, survey));
    save->has_level = survey->of_level.depth > 0;
    const struct Root *root = save->has_level ? &survey->of_level : &survey->of_regions;
    if (root->rival[0])
        return FAIL(STATUS_INVALID, "%.200s holds several saves, such as %.150s and %.150s; import one at a time",
                    archive->path, root->path, root->rival);
    text_copy(save->root, sizeof save->root, root->path);
    if (survey->of_regions.depth) return STATUS_OK;
    if (survey->has_bedrock)
        return FAIL(STATUS_INVALID, "%s is a Bedrock save; convert it to the Java edition's format", archive->path);
    if (survey->has_mcregion)
        return FAIL(STATUS_INVALID, "%s is from before Minecraft 1.2; open it in the game once, which converts it",
                    archive->path);
    return FAIL(STATUS_INVALID, "%s holds no Minecraft land: there is no file such as region/r.0.0.mca in it",
                archive->path);
}

/* The dimension whose land lies in a folder, which is given from the root. */
static bool dimension_of(const char *folder, size_t length, char name[DIMENSION_NAME_BYTES])
{
    static const char *const fixed[][2] = {
        {"", OVERWORLD}, {REGION_FOLDER, OVERWORLD}, {"DIM-1/" REGION_FOLDER, NETHER}, {"DIM1/" REGION_FOLDER, END}};
    char path[DIMENSION_NAME_BYTES];
    if (length >= sizeof path) return false;
    text_copy(path, length + 1, folder);
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        if (strcmp(path, fixed[i][0]) == 0) return text_copy(name, DIMENSION_NAME_BYTES, fixed[i][1]), true;
    if (!ends_with(path, "/" REGION_FOLDER)) return false;
    path[length - strlen("/" REGION_FOLDER)] = '\0';
    const bool is_named = starts_with(path, "dimensions/");
    text_copy(name, DIMENSION_NAME_BYTES, is_named ? path + strlen("dimensions/") : path);
    char *slash = strchr(name, '/');
    if (is_named && slash) *slash = ':';
    return is_named ? slash != NULL : !slash && starts_with(name, "DIM");
}

static void note_other_dimension(Save *save, const char *name)
{
    enum { LISTED_MAX = 32 };
    for (uint32_t i = 0; i < save->other_dimension_count; i++)
        if (strcmp(save->other_dimensions[i], name) == 0) return;
    if (save->other_dimension_count < LISTED_MAX)
        *ARRAY_PUSH(save->other_dimensions, save->other_dimension_count) = memory_copy_text(name);
}

/* Where an upgrade has left a dimension in two folders, the longer path is the newer. */
static void gather_region(void *context, const char *path, uint64_t size)
{
    Save *save = context;
    const size_t folder = (size_t)(name_in(path) - path), root = strlen(save->root);
    char dimension[DIMENSION_NAME_BYTES];
    ColumnPos pos;
    if (!size || !starts_with(path, save->root) || folder >= PATH_MAX || !parse_region_name(path + folder, &pos) ||
        !dimension_of(path + root, folder - root, dimension))
        return;
    if (strcmp(dimension, save->dimension) != 0) {
        note_other_dimension(save, dimension);
        return;
    }
    if (folder > strlen(save->land)) {
        text_copy(save->land, folder + 1, path);
        save->region_count = 0;
    }
    if (folder == strlen(save->land)) *ARRAY_PUSH(save->regions, save->region_count) = (SaveRegion){pos, size};
}

static int compare_regions(const void *a, const void *b)
{
    const ColumnPos first = ((const SaveRegion *)a)->pos, second = ((const SaveRegion *)b)->pos;
    return first.x != second.x ? first.x - second.x : first.z - second.z;
}

static void spell_dimension(const char *given, char name[DIMENSION_NAME_BYTES])
{
    const bool is_short = strcmp(given, "nether") == 0 || strcmp(given, "end") == 0;
    const bool is_whole = strchr(given, ':') || starts_with(given, "DIM");
    snprintf(name, DIMENSION_NAME_BYTES, "%s%s", is_short ? "minecraft:the_" : is_whole ? "" : "minecraft:", given);
}

static Status find_regions(const Archive *archive, bool is_chosen, Save *save)
{
    TRY(archive_list(archive, gather_region, save));
    if (!save->region_count && !is_chosen && save->other_dimension_count == 1) {
        text_copy(save->dimension, sizeof save->dimension, save->other_dimensions[0]);
        free(save->other_dimensions[--save->other_dimension_count]);
        TRY(archive_list(archive, gather_region, save));
    }
    if (save->region_count) {
        qsort(save->regions, save->region_count, sizeof *save->regions, compare_regions);
        return STATUS_OK;
    }
    Buffer others = {0};
    for (uint32_t i = 0; i < save->other_dimension_count; i++)
        buffer_printf(&others, "%s%s", i ? ", " : "; with --dimension, choose from ", save->other_dimensions[i]);
    buffer_put_u8(&others, 0);
    const Status status =
        FAIL(STATUS_INVALID, "the save has no land in %s%s", save->dimension, (const char *)others.data);
    buffer_free(&others);
    return status;
}

/* A file that has been renamed lies where its first readable column says. */
static Status locate_by_content(const Archive *archive, const char *name, ColumnPos *pos)
{
    RegionFile region;
    Record record = {0};
    Unpacker unpacker = {0};
    Buffer nbt = {0};
    Column *column = memory_alloc(sizeof *column);
    bool is_found = false;
    const Status status = region_file_open(archive, name, &region);
    for (int i = 0; status == STATUS_OK && !is_found && i < REGION_SIDE * REGION_SIDE; i++)
        is_found = region_file_read(&region, (ColumnPos){i % REGION_SIDE, i / REGION_SIDE}, &record) == STATUS_OK &&
                   unpacker_run(&unpacker, record.compression, buffer_bytes(&record.packed), COLUMN_BYTES_MAX, &nbt) ==
                       STATUS_OK &&
                   column_open(buffer_bytes(&nbt), column) == STATUS_OK && column->has_pos;
    if (is_found) *pos = (ColumnPos){column->pos.x >> 5, column->pos.z >> 5};
    region_file_close(&region);
    buffer_free(&record.packed);
    unpacker_free(&unpacker);
    buffer_free(&nbt);
    free(column);
    if (status != STATUS_OK) return FAIL(status, "cannot read %s: %s", name, status_detail());
    return is_found ? STATUS_OK : FAIL(STATUS_INVALID, "%s is no region file with land in it", name);
}

static Status take_lone_region(const Archive *archive, const char *path, uint64_t size, Save *save)
{
    SaveRegion region = {.size = size};
    text_copy(save->lone_file, sizeof save->lone_file, name_in(path));
    if (!parse_region_name(save->lone_file, &region.pos)) TRY(locate_by_content(archive, save->lone_file, &region.pos));
    *ARRAY_PUSH(save->regions, save->region_count) = region;
    return STATUS_OK;
}

static Status refuse_other_than_land(const char *folder)
{
    char real[PATH_MAX];
    const char *name = realpath(folder, real) ? name_in(real) : "";
    if (strcmp(name, "entities") != 0 && strcmp(name, "poi") != 0) return STATUS_OK;
    return FAIL(STATUS_INVALID, "the files in a save's folder %s hold no land; that is in the folder region", name);
}

Status save_open(const char *path, const char *dimension, Save *save)
{
    *save = (Save){0};
    struct stat facts;
    char copy[PATH_MAX];
    text_copy(copy, sizeof copy, path);
    const bool is_file = stat(path, &facts) == 0 && S_ISREG(facts.st_mode),
               is_lone = is_file && ends_with(path, ".mca");
    save->is_zip = is_file && !is_lone && is_zip(path);
    text_copy(save->archive_path, sizeof save->archive_path, is_file && !save->is_zip ? dirname(copy) : path);
    spell_dimension(dimension ? dimension : OVERWORLD, save->dimension);
    if (is_lone && dimension) return FAIL(STATUS_INVALID, "--dimension is for a whole save, and not for one region");
    TRY(refuse_other_than_land(save->archive_path));

    Archive archive;
    TRY(archive_open(save->archive_path, save->is_zip, &archive));
    Survey survey = {0};
    Status status =
        is_lone ? take_lone_region(&archive, path, (uint64_t)facts.st_size, save) : find_root(&archive, &survey, save);
    if (status == STATUS_OK && !is_lone) status = find_regions(&archive, dimension != NULL, save);
    archive_close(&archive);
    return status;
}

void save_close(Save *save)
{
    for (uint32_t i = 0; i < save->other_dimension_count; i++) free(save->other_dimensions[i]);
    free((void *)save->other_dimensions);
    free(save->regions);
}

bool save_put_region_path(const Save *save, ColumnPos region, bool of_entities, Buffer *path)
{
    if (save->lone_file[0]) {
        buffer_printf(path, "%s%c", save->lone_file, 0);
        return !of_entities && compare_regions(&(SaveRegion){.pos = region}, save->regions) == 0;
    }
    if (of_entities && !ends_with(save->land, REGION_FOLDER)) return false;
    buffer_put(path, save->land, strlen(save->land) - (of_entities ? strlen(REGION_FOLDER) : 0));
    buffer_printf(path, "%sr.%d.%d.mca%c", of_entities ? "entities/" : "", region.x, region.z, 0);
    return true;
}

Status save_read_spawn(const Save *save, LevelSpawn *spawn)
{
    if (!save->has_level) return FAIL(STATUS_NOT_FOUND, "there is no level.dat");
    Archive archive;
    Buffer path = {0}, file = {0};
    buffer_printf(&path, "%slevel.dat%c", save->root, 0);
    Status status = archive_open(save->archive_path, save->is_zip, &archive);
    if (status == STATUS_OK) status = archive_read(&archive, (const char *)path.data, COLUMN_BYTES_MAX, &file);
    if (status == STATUS_OK) status = level_read_spawn(buffer_bytes(&file), spawn);
    archive_close(&archive);
    buffer_free(&path);
    buffer_free(&file);
    return status;
}
