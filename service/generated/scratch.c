#include "service/generated/scratch.h"

#include <pthread.h>

static pthread_key_t scratch_key, mesher_key, lighter_key;

static void free_scratch(void *scratch)
{
    generator_scratch_destroy(scratch);
}

static void free_mesher(void *mesher)
{
    mesher_destroy(mesher);
}

static void free_lighter(void *lighter)
{
    lighter_destroy(lighter);
}

__attribute__((constructor)) static void create_thread_keys(void)
{
    if (pthread_key_create(&scratch_key, free_scratch) || pthread_key_create(&mesher_key, free_mesher) ||
        pthread_key_create(&lighter_key, free_lighter))
        abort();
}

GeneratorScratch *scratch_generator(void)
{
    if (!pthread_getspecific(scratch_key)) pthread_setspecific(scratch_key, generator_scratch_create());
    return pthread_getspecific(scratch_key);
}

Mesher *scratch_mesher(void)
{
    if (!pthread_getspecific(mesher_key)) pthread_setspecific(mesher_key, mesher_create());
    return pthread_getspecific(mesher_key);
}

Lighter *scratch_lighter(void)
{
    if (!pthread_getspecific(lighter_key)) pthread_setspecific(lighter_key, lighter_create());
    return pthread_getspecific(lighter_key);
}
