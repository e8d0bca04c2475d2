/* schema.h: the tables of a store, and the formats that brought them. docs/storage.md describes their contents.
 *
 * A file has the format of the newest thing that it holds, and not that of the program that wrote it. So a program
 * that has used nothing new can be rolled back, and an older one that cannot read a file knows it.
 *
 *   A new table: add it at the end here and in schema.c, with the next format. Its first row raises the file's.
 *   A new field: add it at the end of its record, and call writes_need_format() wherever it is not its default.
 *
 * Threads: any. */
#pragma once

#include "storage/key.h"

enum {
    FORMAT_FIRST = 1,
    FORMAT_INHERITED_BLOCKS = 2,
    FORMAT_SHAPES = 2,
    FORMAT_MERGES = 2,
    FORMAT_OWN_LAND = 2,
    FORMAT_DATA = 2,
    FORMAT_FAR_VIEW = 2,
    FORMAT_NEWEST = 2
};

/* The numbers seed the checksums and stand in the journal, so they never change. */
typedef enum {
    TABLE_META,
    TABLE_WORLDS,
    TABLE_HEADS,
    TABLE_BLOCKS,
    TABLE_TEXTURES,
    TABLE_PICTURES,
    TABLE_VERSIONS,
    TABLE_EDITED_NODES,
    TABLE_LOG,
    TABLE_TICKS,
    TABLE_RECEIPTS,
    TABLE_GENERATED,
    TABLE_GENERATED_COUNTS,
    TABLE_JOURNAL,
    TABLE_FORMER_BLOCKS,
    TABLE_MERGES,
    TABLE_TAGS,
    TABLE_HEIGHTMAPS,
    TABLE_DATA,
    TABLE_ZONES,
    TABLE_COUNT
} Table;

typedef struct {
    const char *name; /* as stored */
    int format;
} TableSchema;

extern const TableSchema table_schemas[TABLE_COUNT];

/* The keys of TABLE_META. */
enum { META_FORMAT, META_NEXT_WORLD, META_LINEAGE, META_POSITION, META_CLOCK, META_COVERS };

/* Whether it is the row that holds the file's format. A put of that only ever raises it. */
bool row_is_format(Table table, Bytes key);
/* The oldest format that can hold a row. */
int row_format(Table table, Bytes key, Bytes value);
