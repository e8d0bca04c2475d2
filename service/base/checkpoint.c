#include "service/base/checkpoint.h"

static _Thread_local Status (*thread_hook)(void);

Status checkpoint(void)
{
    return thread_hook ? thread_hook() : STATUS_OK;
}

void checkpoint_set_hook(Status (*hook)(void))
{
    thread_hook = hook;
}
