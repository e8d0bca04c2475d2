/* column_reader.h: reads any column of a save, and keeps the last few regions open.
 * Threads: one at a time; each thread opens its own. */
#pragma once

#include "api/saves/save.h"

typedef struct ColumnReader ColumnReader;

/* The save must outlive it. */
Status column_reader_open(const Save *save, ColumnReader **reader);
void column_reader_close(ColumnReader *reader);

/* Whether a region of land can be read at all. If not, it has no columns. */
Status column_reader_check(ColumnReader *reader, ColumnPos region);
/* Puts the NBT of a column, or of its entities, in the place of what the buffer held. STATUS_NOT_FOUND if it has none.
 */
Status column_reader_read(ColumnReader *reader, ColumnPos pos, bool of_entities, Buffer *nbt);
/* Mixes a column's place and stored bytes into `hash`, without unpacking them. False if there is none. */
bool column_reader_hash(ColumnReader *reader, ColumnPos pos, uint64_t *hash);
