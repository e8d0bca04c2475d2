#include "service/database/pictures.h"

#include "service/database/textures.h"

struct Pictures {
    Store *store;
    Writer *writer;
    _Atomic bool has_orphans;
    _Atomic size_t holds;
};

Pictures *pictures_create(Store *store, Writer *writer)
{
    return memory_copy(&(Pictures){store, writer, true, 0}, sizeof(Pictures));
}

void pictures_note_orphans(Pictures *pictures)
{
    pictures->has_orphans = true;
}

void pictures_hold(Pictures *pictures)
{
    pictures->holds++;
}

void pictures_release(Pictures *pictures)
{
    pictures->holds--;
}

Status pictures_collect(Pictures *pictures)
{
    if (!pictures->has_orphans || pictures->holds) return STATUS_OK;
    Writes writes = {0};
    Status status = WITH_READ(pictures->store, txn, textures_collect(txn, &writes));
    if (status == STATUS_OK) status = writer_write(pictures->writer, &writes, (WriteNote){.kind = WRITE_FREEING});
    writes_free(&writes);
    pictures->has_orphans = status != STATUS_OK;
    return status;
}
