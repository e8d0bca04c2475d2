#include "api/wire/json_in.h"

#include "service/base/memory.h"

/* The largest valid edit, 100,000 swept cylinders, takes about 160 MB. */
enum {
    DOCUMENT_BYTES_MAX = 192 << 20,
    PROCESS_BYTES_MAX = 400 << 20,
    FIRST_BLOCK_BYTES = 960,
    SMALL_DOCUMENT_BYTES = 1 << 20,
    BLOCK_BYTES_MAX = 256 << 10,
};

typedef struct ArenaBlock {
    struct ArenaBlock *next;
    size_t used, size;
    uint8_t bytes[];
} ArenaBlock;

static _Atomic size_t process_bytes;
/* jansson's hooks take no context. Outside a parse, as for libjwt, they are plain malloc() and free(). */
static _Thread_local JsonDocument *parsing;
static _Thread_local Status refusal;

static void add_block(JsonDocument *document, size_t at_least)
{
    const size_t grown = GREATER(document->bytes, (size_t)FIRST_BLOCK_BYTES);
    const size_t next = LESSER(grown, (size_t)BLOCK_BYTES_MAX), size = GREATER(next, at_least);
    ArenaBlock *block = memory_alloc(sizeof *block + size);
    *block = (ArenaBlock){document->blocks, 0, size};
    document->blocks = block;
    document->bytes += size;
    process_bytes += size;
}

static void *allocate(size_t size)
{
    JsonDocument *document = parsing;
    if (!document) return malloc(size);
    size = (size + 7) & ~(size_t)7;
    if (!document->blocks || document->blocks->size - document->blocks->used < size) add_block(document, size);
    document->blocks->used += size;
    return document->blocks->bytes + document->blocks->used - size;
}

static void release(void *memory)
{
    if (!parsing) free(memory);
}

__attribute__((constructor)) static void install_hooks(void)
{
    json_set_alloc_funcs(allocate, release);
    json_object_seed(0);
}

/* The budgets are enforced by ending the input, a kilobyte at a time, and not by failing an allocation: jansson's
 * lexer ignores some of those failures. */
static size_t read_input(void *destination, size_t room, void *context)
{
    Reader *reader = context;
    if (parsing->bytes > DOCUMENT_BYTES_MAX) refusal = STATUS_TOO_LARGE;
    /* Small documents are always let in, so that large ones cannot starve them. */
    if (parsing->bytes > SMALL_DOCUMENT_BYTES && process_bytes > PROCESS_BYTES_MAX && !refusal) refusal = STATUS_BUSY;
    const size_t size = refusal ? 0 : LESSER(room, reader_left(reader));
    if (size) reader_copy(reader, destination, size);
    return size;
}

Status json_parse(Bytes text, const char *what, JsonDocument *document)
{
    *document = (JsonDocument){0};
    if (text.size >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0) text = (Bytes){text.data + 3, text.size - 3};
    if (text.size == 0) return FAIL(STATUS_INVALID, "%s is empty; send a JSON object", what);
    if (text.size >= 2 && (text.data[0] >= 0xfe || text.data[0] < '\t' || !text.data[1]))
        return FAIL(STATUS_INVALID, "%s is UTF-16, compressed or binary; send plain JSON as UTF-8", what);
    if (text.data[0] == '[') return FAIL(STATUS_INVALID, "%s must be a JSON object, not an array", what);

    json_error_t error;
    Reader reader = reader_over(text);
    parsing = document;
    refusal = STATUS_OK;
    document->root = json_load_callback(read_input, &reader, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &error);
    parsing = NULL;
    if (refusal == STATUS_TOO_LARGE)
        return FAIL(refusal, "%s has too many JSON values to hold in %d MiB; split it into smaller requests", what,
                    DOCUMENT_BYTES_MAX >> 20);
    if (refusal) return FAIL(refusal, "too many large JSON bodies are being read at once; try again shortly");
    const enum json_error_code code = document->root ? json_error_unknown : json_error_code(&error);
    if (code == json_error_numeric_overflow)
        return FAIL(STATUS_INVALID,
                    "%s has a number that is too large, at line %d, column %d; send such numbers as strings", what,
                    error.line, error.column);
    if (code == json_error_null_character || code == json_error_null_byte_in_key)
        return FAIL(STATUS_INVALID, "%s has \\u0000 in a string, at line %d, column %d; leave it out", what, error.line,
                    error.column);
    if (!document->root)
        return FAIL(STATUS_INVALID, "%s is not valid JSON: %s, at line %d, column %d", what, error.text, error.line,
                    error.column);
    return json_is_object(document->root) ? STATUS_OK : FAIL(STATUS_INVALID, "%s must be a JSON object", what);
}

void json_document_enter(JsonDocument *document)
{
    parsing = document;
}

void json_document_leave(void)
{
    parsing = NULL;
}

void json_document_free(JsonDocument *document)
{
    for (ArenaBlock *block = document->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    if (document->bytes) process_bytes -= document->bytes;
    *document = (JsonDocument){0};
}
