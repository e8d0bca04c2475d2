#include "storage/schema.h"

const TableSchema table_schemas[TABLE_COUNT] = {
    [TABLE_META] = {"meta", FORMAT_FIRST},
    [TABLE_WORLDS] = {"worlds", FORMAT_FIRST},
    [TABLE_HEADS] = {"heads", FORMAT_FIRST},
    [TABLE_BLOCKS] = {"blocks", FORMAT_FIRST},
    [TABLE_TEXTURES] = {"textures", FORMAT_FIRST},
    [TABLE_PICTURES] = {"pictures", FORMAT_FIRST},
    [TABLE_VERSIONS] = {"versions", FORMAT_FIRST},
    [TABLE_EDITED_NODES] = {"marks", FORMAT_FIRST},
    [TABLE_LOG] = {"log", FORMAT_FIRST},
    [TABLE_TICKS] = {"ticks", FORMAT_FIRST},
    [TABLE_RECEIPTS] = {"answers", FORMAT_FIRST},
    [TABLE_GENERATED] = {"generated", FORMAT_FIRST},
    [TABLE_GENERATED_COUNTS] = {"generated_counts", FORMAT_FIRST},
    [TABLE_JOURNAL] = {"journal", FORMAT_FIRST},
    [TABLE_FORMER_BLOCKS] = {"former_blocks", FORMAT_INHERITED_BLOCKS},
    [TABLE_MERGES] = {"merges", FORMAT_MERGES},
    [TABLE_TAGS] = {"tags", FORMAT_MERGES},
    [TABLE_HEIGHTMAPS] = {"heightmaps", FORMAT_OWN_LAND},
    [TABLE_DATA] = {"data", FORMAT_DATA},
    [TABLE_ZONES] = {"zones", FORMAT_DATA},
};

bool row_is_format(Table table, Bytes key)
{
    if (table != TABLE_META) return false;
    const Key format_key = KEY(META_FORMAT);
    return bytes_compare(key, key_bytes(&format_key)) == 0;
}

int row_format(Table table, Bytes key, Bytes value)
{
    return row_is_format(table, key) && value.size ? value.data[0] : table_schemas[table].format;
}
