#include "service/manage/steady_clock.h"

#include "service/runtime/clock.h"

enum { CATCH_UP_DIVISOR = 8, KEEP_EVERY_MS = 600000 };

SteadyClock steady_clock_open(const Database *database)
{
    const Key key = KEY(META_CLOCK);
    int64_t stored_ms = 0;
    WITH_READ(database->store, txn, txn_get_number(txn, TABLE_META, &key, &stored_ms));
    return (SteadyClock){stored_ms ? stored_ms : clock_now_ms(), clock_elapsed_us() / 1000, stored_ms};
}

int64_t steady_clock_read(SteadyClock *clock, int64_t now_ms, int64_t elapsed_ms)
{
    const int64_t passed_ms = elapsed_ms - clock->elapsed_ms;
    clock->elapsed_ms = elapsed_ms;
    clock->believed_ms += passed_ms;
    const int64_t ahead_ms = now_ms - clock->believed_ms;
    if (ahead_ms > CLOCK_LEAP_MS)
        clock->believed_ms += passed_ms / CATCH_UP_DIVISOR;
    else if (ahead_ms >= -CLOCK_LEAP_MS)
        clock->believed_ms = now_ms;
    return LESSER(now_ms, clock->believed_ms);
}

void steady_clock_put(Writes *writes, int64_t time_ms)
{
    const Key key = KEY(META_CLOCK);
    writes_put_number(writes, TABLE_META, &key, (uint64_t)time_ms);
}

Status steady_clock_keep(SteadyClock *clock, const Database *database, bool matters)
{
    const bool is_due = clock->stored_ms ? clock->believed_ms - clock->stored_ms > KEEP_EVERY_MS : matters;
    if (!is_due || writer_found_no_room(database->writer)) return STATUS_OK;
    Writes writes = {0};
    steady_clock_put(&writes, clock->believed_ms);
    TRY(writer_write(database->writer, &writes, (WriteNote){.kind = WRITE_LOCAL}));
    clock->stored_ms = clock->believed_ms;
    return STATUS_OK;
}
