#include "service/base/memory.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

static void *or_abort(void *block, size_t bytes)
{
    if (block) return block;
    fprintf(stderr, "voxeld: out of memory while allocating %zu bytes\n", bytes);
    abort();
}

void *memory_alloc(size_t bytes)
{
    return or_abort(malloc(bytes ? bytes : 1), bytes);
}

void *memory_zeroed(size_t count, size_t item_bytes)
{
    return or_abort(calloc(count ? count : 1, item_bytes), count * item_bytes);
}

void *memory_aligned(size_t bytes)
{
    size_t rounded = (bytes + 64) & ~(size_t)63;
    return memset(or_abort(aligned_alloc(64, rounded), rounded), 0, rounded);
}

void *memory_resize(void *block, size_t bytes)
{
    return or_abort(realloc(block, bytes ? bytes : 1), bytes);
}

void *memory_copy(const void *bytes, size_t size)
{
    void *copy = memory_alloc(size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *memory_copy_text(const char *text)
{
    return text ? memory_copy(text, strlen(text) + 1) : NULL;
}

void *memory_grow(void *items, size_t count, size_t item_bytes)
{
    if (count & (count - 1)) return items;
    return memory_resize(items, (count ? count * 2 : 1) * item_bytes);
}

void *shared_create(size_t bytes)
{
    assert(bytes >= sizeof(Shared) && bytes <= UINT32_MAX);
    Shared *shared = memory_alloc(bytes);
    atomic_init(&shared->references, 1);
    shared->bytes = (uint32_t)bytes;
    return shared;
}

void shared_retain(const void *object)
{
    atomic_fetch_add_explicit(&((Shared *)object)->references, 1, memory_order_relaxed);
}

void shared_release(const void *object)
{
    Shared *shared = (Shared *)object;
    if (shared && atomic_fetch_sub_explicit(&shared->references, 1, memory_order_acq_rel) == 1) free(shared);
}
