/* nbt_json.h: the parts of keeping a voxel's data in a Minecraft file that need JSON to be parsed. Threads: any. */
#pragma once

#include "service/base/bytes.h"

/* A DatumToNbt. A value gets the type noted for it if it fits, and else the plainest that holds it. */
bool datum_to_nbt(const char *json, Buffer *fields);
/* For ImportOptions. It takes what an edit would. */
bool datum_tidy(Bytes text, Buffer *compact);
