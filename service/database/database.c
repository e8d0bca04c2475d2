#include "service/database/database.h"

static Status start_parts(Database *database, Directory *directory, DatabaseCaps caps)
{
    database->directory = directory;
    TRY(journal_open(database->store, caps.journal_bytes, &database->journal));
    database->writer = writer_start(directory, database->store, database->journal, caps.world_bytes);
    database->pictures = pictures_create(database->store, database->writer);
    return STATUS_OK;
}

Status database_open(Database *database, Directory *directory, DatabaseCaps caps, void (*on_failure)(void))
{
    const StoreOptions options = {.map_bytes = writer_map_bytes(caps.world_bytes + caps.journal_bytes),
                                  .is_kept = true,
                                  .on_failure = on_failure};
    TRY(directory_open_store(directory, WORLDS_FILE, options, &database->store));
    directory_keep_reserve(directory);
    return start_parts(database, directory, caps);
}

Status database_open_file(Database *database, Directory *directory, const char *name)
{
    const Path path = directory_path(directory, name);
    const uint64_t map_bytes = writer_map_bytes(2 * directory_file_bytes(directory, name));
    TRY(store_open(&(StoreOptions){path.text, .map_bytes = map_bytes}, &database->store));
    return start_parts(database, directory, (DatabaseCaps){map_bytes, 0});
}

void database_close(Database *database)
{
    free(database->pictures);
    writer_stop(database->writer);
    journal_close(database->journal);
    store_close(database->store);
    *database = (Database){0};
}
