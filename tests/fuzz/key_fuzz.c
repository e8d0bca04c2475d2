/* Any bytes can be read as a key's parts, and keys sort as their integers do. */
#include "storage/key.h"
#include "tests/fuzz/target.h"

static void check_order(int64_t a, int64_t b)
{
    const Key first = KEY(a), second = KEY(b);
    const int order = memcmp(first.bytes, second.bytes, LESSER(first.size, second.size));
    assert((order < 0) == (a < b) && (order == 0) == (a == b));
    Reader reader = reader_over(key_bytes(&first));
    const int64_t read = key_read(&reader);
    assert(read == a && !reader.failed && reader_left(&reader) == 0);
}

static void try_input(Bytes input)
{
    const Key key = key_from_bytes(input);
    int64_t previous = 0;
    for (Reader reader = reader_over(key_bytes(&key)); reader_left(&reader);) {
        const int64_t part = key_read(&reader);
        check_order(part, previous);
        previous = part;
    }
}

static void write_sample(unsigned choice, Buffer *sample)
{
    const Key key = KEY(choice, 119, 120, -120, -121, INT64_MIN, INT64_MAX);
    buffer_put(sample, key.bytes, key.size);
}
