#include "storage/guard.h"

#include "service/base/memory.h"
#include "service/base/text.h"

#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <unistd.h>

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGABRT};
static struct sigaction former_actions[COUNT_OF(fatal_signals)];
static char crash_note[PATH_MAX];
static _Thread_local sigjmp_buf *volatile way_out;

void guard_abandon(void)
{
    if (way_out) siglongjmp(*way_out, 1);
}

/* An abort may come from inside malloc(), which cannot be left half way. */
static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    const bool was_sent = info->si_code <= 0;
    if (!was_sent) guard_abandon();
    if (crash_note[0]) close(open(crash_note, O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) sigaction(fatal_signals[i], &former_actions[i], NULL);
    if (was_sent) raise(number);
}

/* With SA_NODEFER the signal is not left blocked by the jump, so no guard has to save the mask. */
static void take_signals(void)
{
    const struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_NODEFER};
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) sigaction(fatal_signals[i], &action, &former_actions[i]);
}

int guard_call(int (*call)(void *context), void *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, take_signals);
    sigjmp_buf here;
    if (sigsetjmp(here, 0)) {
        way_out = NULL;
        return GUARD_FAULT;
    }
    way_out = &here;
    const int result = call(context);
    way_out = NULL;
    return result;
}

void guard_note_crash_in(const char *path)
{
    text_copy(crash_note, sizeof crash_note, path ? path : "");
}
