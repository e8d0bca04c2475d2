#include "api/cluster/trouble.h"

#include "service/runtime/log.h"

#include <string.h>

void trouble_note(Trouble *trouble, Status status)
{
    Failure now;
    failure_capture(&now, status);
    pthread_mutex_lock(&trouble->lock);
    const bool changed = strcmp(now.detail, trouble->failure.detail) != 0;
    trouble->failure = now;
    trouble->has_tried = true;
    pthread_mutex_unlock(&trouble->lock);
    if (changed && status == STATUS_OK) log_message(LOG_INFO, "%s", trouble->recovered);
    if (changed && status != STATUS_OK) log_message(LOG_WARNING, "%s: %s", trouble->failing, now.detail);
}

bool trouble_read(Trouble *trouble, Failure *failure)
{
    pthread_mutex_lock(&trouble->lock);
    *failure = trouble->failure;
    const bool has_tried = trouble->has_tried;
    pthread_mutex_unlock(&trouble->lock);
    return has_tried;
}
