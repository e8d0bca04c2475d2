#include "api/command/interrupt.h"

#include "service/base/memory.h"

#include <signal.h>

static _Atomic int count, last_signal;

static void note_signal(int number)
{
    last_signal = number;
    count++;
}

void interrupt_catch(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction inherited;
        /* One that is ignored, as under nohup, stays so. */
        if (sigaction(numbers[i], NULL, &inherited) == 0 && inherited.sa_handler == SIG_IGN) continue;
        sigaction(numbers[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

int interrupt_count(void)
{
    return count;
}

void interrupt_exit(void)
{
    signal(last_signal, SIG_DFL);
    raise(last_signal);
    /* Process 1 of a container is deaf to its own signals. */
    exit(128 + last_signal);
}
