/* nbt_seed.h: for the targets of formats that nothing writes. Each gives one valid file, as JSON with its NBT types. */
#pragma once

#define WRITES_ONE_FILE true
#include "service/voxel/formats/minecraft/nbt.h"
#include "tests/fuzz/import_target.h"

/* With apostrophes for quotes. */
static const char *seed(void);

static void write_file(__attribute__((unused)) const Volume *volume, __attribute__((unused)) const BlockTable *blocks,
                       Export *export)
{
    char *json = memory_copy_text(seed());
    for (char *quote = json; (quote = strchr(quote, '\''));) *quote = '"';
    nbt_put_field(&export->file, NBT_COMPOUND, "");
    datum_to_nbt(json, &export->file);
    nbt_put_end(&export->file);
    free(json);
    Import import;
    if (import_read(buffer_bytes(&export->file), small_limits, (ImportOptions){0}, &import) != STATUS_OK) abort();
    import_free(&import);
}
