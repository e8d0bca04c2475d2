/* target.h: the frame of a libFuzzer target. A target includes it once, and defines the two functions below. */
#pragma once

#include "service/base/bytes.h"
#include "service/base/memory.h"
#include "service/base/status.h"

#include <assert.h>

/* Asserts whatever must hold for any input. */
static void try_input(Bytes input);
/* Writes a valid input, one of several by `choice`. They are offered now and then, so that no corpus is needed. */
static void write_sample(unsigned choice, Buffer *sample);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t size_max, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t size_max);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    try_input((Bytes){data, size});
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t size_max, unsigned seed)
{
    enum { SAMPLE_ONE_IN = 256 };
    if (seed % SAMPLE_ONE_IN != 0) return LLVMFuzzerMutate(data, size, size_max);
    Buffer sample = {0};
    write_sample(seed / SAMPLE_ONE_IN, &sample);
    size = LESSER(sample.size, size_max);
    if (size) memcpy(data, sample.data, size);
    buffer_free(&sample);
    return size;
}

/* Whether a call succeeded. If it did not, it must have said why, and must not have blamed the daemon. */
#define ACCEPTED(call) (status_explain("%s", ""), is_accepted(call))

static inline bool is_accepted(Status status)
{
    assert(status == STATUS_OK || (status != STATUS_INTERNAL && status_detail()[0]));
    return status == STATUS_OK;
}

static inline bool bytes_equal(const Buffer *a, const Buffer *b)
{
    return a->size == b->size && (a->size == 0 || memcmp(a->data, b->data, a->size) == 0);
}

/* With no room past its zero, so that the sanitizer sees a read beyond. The caller frees it. */
static inline char *text_of(Bytes input)
{
    return strndup(input.size ? (const char *)input.data : "", input.size);
}
