/* schematics.h: the files that hold a Minecraft build. Each reader takes its file's root compound. Threads: any. */
#pragma once

#include "service/voxel/formats/common/canvas.h"
#include "service/voxel/formats/common/export.h"
#include "service/voxel/formats/minecraft/nbt.h"

/* Sponge's .schem */
Status schem_read(Nbt root, Canvas *canvas);
/* Litematica's .litematic */
Status litematic_read(Nbt root, Canvas *canvas);
/* MCEdit's .schematic, with numeric ids */
Status mcedit_read(Nbt root, Canvas *canvas);
/* The .nbt of the game's structure block */
Status structure_read(Nbt root, Canvas *canvas);

/* The reverse of block_entity_to_json(), for any JSON. Appends a compound's fields, without its end and without those
 * that give a position. A string under `id` is named "Id"; gives whether there is one. */
typedef bool DatumToNbt(const char *json, Buffer *fields);

/* The data in an exported box, from its least corner. */
typedef struct {
    DataList list;
    DatumToNbt *to_nbt;
} SchemData;

/* Fails if a side is longer than the format can say. */
Status export_schem(const Volume *volume, const BlockTable *blocks, const SchemData *data, Export *export);
