/* import.h: reads a file of voxels, whose format is known by its content. See docs/files.md.
 *
 * Files are hostile until proven otherwise: time and memory stay in proportion to the limits, whatever a file claims.
 * Threads: any; an Import belongs to one at a time. */
#pragma once

#include "service/voxel/formats/common/scene.h"

/* The import does not point into `file`. On success the caller calls import_free(); failure leaves nothing to free. */
Status import_read(Bytes file, ImportLimits limits, ImportOptions options, Import *import);
