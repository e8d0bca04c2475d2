/* save.h: finds the regions of one dimension in a Java save: a folder, a zip, or a lone region file.
 * Threads: one until it is open, then any. */
#pragma once

#include "api/saves/archive.h"
#include "service/voxel/formats/anvil/level.h"

#include <limits.h>

typedef struct {
    ColumnPos pos;
    uint64_t size;
} SaveRegion;

/* Its folders are paths within the archive, and each is empty or ends with a slash. */
typedef struct {
    char archive_path[PATH_MAX];
    bool is_zip;
    char root[PATH_MAX], land[PATH_MAX];
    char lone_file[NAME_MAX + 1]; /* the one region's name, or "" */
    bool has_level;
    char dimension[DIMENSION_NAME_BYTES];
    SaveRegion *regions; /* in order of position */
    uint32_t region_count;
    char **other_dimensions; /* that have regions */
    uint32_t other_dimension_count;
} Save;

/* Whether a path is meant as a save. It reads nothing from a pipe. */
bool save_is_meant(const char *path);
/* `dimension` is a name such as "nether" or "mod:moon", or NULL for the overworld, or else the only one there is. Call
 * save_close() also after a failure. */
Status save_open(const char *path, const char *dimension, Save *save);
void save_close(Save *save);

/* Appends the path of a region, of land or of entities, and a zero. False if the save cannot have one. */
bool save_put_region_path(const Save *save, ColumnPos region, bool of_entities, Buffer *path);
/* STATUS_NOT_FOUND if it has no level.dat. */
Status save_read_spawn(const Save *save, LevelSpawn *spawn);
