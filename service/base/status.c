#include "service/base/status.h"

#include "service/base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char detail[STATUS_DETAIL_BYTES];

void status_explain(const char *format, ...)
{
    char sentence[STATUS_DETAIL_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    text_repair_utf8(sentence);
    memcpy(detail, sentence, strlen(sentence) + 1);
}

const char *status_detail(void)
{
    return detail;
}

void failure_capture(Failure *failure, Status status)
{
    failure->status = status;
    text_copy(failure->detail, sizeof failure->detail, status == STATUS_OK ? "" : detail);
}

Status failure_raise(const Failure *failure)
{
    if (failure->status != STATUS_OK) text_copy(detail, sizeof detail, failure->detail);
    return failure->status;
}
