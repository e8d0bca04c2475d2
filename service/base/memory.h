/* memory.h: allocation that cannot fail, and reference counts.
 *
 * Every size that a client can influence is checked against a limit before it gets here, so running out means the
 * machine is too small, and the process aborts. Release plain allocations with free().
 * Threads: any. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, Type, member) ((Type *)(void *)((char *)(pointer)-offsetof(Type, member)))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

void *memory_alloc(size_t bytes) __attribute__((malloc, returns_nonnull));
void *memory_zeroed(size_t count, size_t item_bytes) __attribute__((malloc, returns_nonnull));
/* Zeroed, and aligned to a cache line: for the scratch space of vector kernels. */
void *memory_aligned(size_t bytes) __attribute__((malloc, returns_nonnull));
void *memory_resize(void *block, size_t bytes) __attribute__((returns_nonnull));
void *memory_copy(const void *bytes, size_t size) __attribute__((malloc, returns_nonnull));
/* NULL for NULL. */
char *memory_copy_text(const char *text);

/* Makes room for item number `count` in an array that only this function has sized. Its capacity is implied: the
 * least power of two that holds its items. */
void *memory_grow(void *items, size_t count, size_t item_bytes) __attribute__((returns_nonnull));
#define ARRAY_PUSH(items, count) ((items) = memory_grow((items), (count), sizeof *(items)), &(items)[(count)++])

/* The first member of a reference-counted object that is one allocation. */
typedef struct {
    _Atomic uint32_t references;
    uint32_t bytes;
} Shared;

/* An object with one reference. Only its Shared header is initialised. */
void *shared_create(size_t bytes) __attribute__((returns_nonnull));
void shared_retain(const void *object);
/* Frees the object with its last reference. NULL is ignored. */
void shared_release(const void *object);
