/* A .npy file is a magic, a version, the length of a header that is a Python dict literal, and then the items. */

#include "service/voxel/formats/npy/npy.h"

#include <inttypes.h>
#include <math.h>

enum { MAGIC_BYTES = 6, HEADER_BYTES_MAX = 65535, TILE_SIDE = 64 };

typedef struct {
    char descr[32];
    bool fortran_order;
    int dimensions;
    int64_t shape[3];
} Header;

typedef struct {
    char kind; /* 'b' for boolean, 'i' for signed, 'u' for unsigned, 'f' for floating point */
    size_t size;
    bool big_endian;
} ItemType;

static bool accept(const char **at, const char *token)
{
    *at += strspn(*at, " \t\r\n");
    if (strncmp(*at, token, strlen(token)) != 0) return false;
    *at += strlen(token);
    return true;
}

static bool parse_string(const char **at, char *text, size_t capacity)
{
    if (!accept(at, "'") && !accept(at, "\"")) return false;
    const char *start = *at, *end = strchr(start, start[-1]);
    if (!end) return false;
    *at = end + 1;
    return bytes_to_text((Bytes){(const uint8_t *)start, (size_t)(end - start)}, text, capacity);
}

static bool parse_shape(const char **at, Header *header)
{
    if (!accept(at, "(")) return false;
    for (header->dimensions = 0; !accept(at, ")"); header->dimensions++) {
        if (**at < '0' || **at > '9') return false;
        char *end;
        int64_t side = strtoll(*at, &end, 10);
        if (header->dimensions < 3) header->shape[header->dimensions] = side;
        *at = end;
        accept(at, "L"); /* Python 2's long integers */
        accept(at, ",");
    }
    return true;
}

static bool parse_header(const char *at, Header *header)
{
    bool has_order = false;
    *header = (Header){.dimensions = -1};
    if (!accept(&at, "{")) return false;
    while (!accept(&at, "}")) {
        char key[32];
        if (!parse_string(&at, key, sizeof key) || !accept(&at, ":")) return false;
        if (strcmp(key, "descr") == 0) {
            if (accept(&at, "[")) return strcpy(header->descr, "a record"), true;
            if (!parse_string(&at, header->descr, sizeof header->descr)) return false;
        } else if (strcmp(key, "fortran_order") == 0) {
            header->fortran_order = accept(&at, "True");
            has_order = header->fortran_order || accept(&at, "False");
        } else if (strcmp(key, "shape") != 0 || !parse_shape(&at, header)) {
            return false;
        }
        accept(&at, ",");
    }
    return header->descr[0] && has_order && header->dimensions >= 0;
}

static Status read_header(Reader *reader, Header *header)
{
    reader_take(reader, MAGIC_BYTES);
    unsigned major = reader_u8(reader), minor = reader_u8(reader);
    if (!reader->failed && (major < 1 || major > 3))
        return FAIL(STATUS_INVALID, "the .npy file has version %u.%u; save it as version 1, 2 or 3", major, minor);
    size_t size = major == 1 ? reader_u16(reader) : reader_u32(reader);
    const uint8_t *source = reader_take(reader, size);
    if (!source) return FAIL(STATUS_INVALID, "the .npy file is cut off within its header; send all of it");

    char *text = memory_alloc(HEADER_BYTES_MAX + 1);
    bool parsed = bytes_to_text((Bytes){source, size}, text, HEADER_BYTES_MAX + 1) && parse_header(text, header);
    free(text);
    if (parsed) return STATUS_OK;
    return FAIL(STATUS_INVALID,
                "the .npy file's header is damaged: it must be a dict of descr, fortran_order and shape");
}

static Status parse_item_type(const char *descr, ItemType *type)
{
    const char *name = descr + (strchr("<>|=", descr[0]) != NULL);
    if (strcmp(name, "?") == 0) name = "b1";
    const char *sizes = name[0] == 'i' || name[0] == 'u' ? "1248" : name[0] == 'f' ? "248" : name[0] == 'b' ? "1" : "";
    if (!name[0] || !name[1] || !strchr(sizes, name[1]) || name[2])
        return FAIL(STATUS_INVALID,
                    "the array's dtype is %s; block ids are integers, booleans, or floats of up to 64 bits", descr);
    *type = (ItemType){name[0], (size_t)(name[1] - '0'), descr[0] == '>'};
    return STATUS_OK;
}

static double float_of(uint64_t bits, size_t size)
{
    const union {
        uint64_t bits;
        double number;
    } wide = {bits};
    const union {
        uint32_t bits;
        float number;
    } narrow = {(uint32_t)bits};
    if (size > 2) return size == 8 ? wide.number : narrow.number;
    const int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    if (exponent == 31) return fraction ? NAN : INFINITY;
    return ldexp(exponent ? 1024 + fraction : 2 * fraction, exponent - 25) * (bits >> 15 ? -1 : 1);
}

static inline double load_item(const uint8_t *item, ItemType type)
{
    if (type.kind == 'b') return *item ? BLOCK_STONE : BLOCK_AIR;
    uint64_t bits = 0;
    for (size_t i = 0; i < type.size; i++) bits = bits << 8 | item[type.big_endian ? i : type.size - 1 - i];
    if (bits == 0) return 0;
    if (type.kind == 'f') return float_of(bits, type.size);
    const uint64_t sign = (uint64_t)1 << (8 * type.size - 1);
    return type.kind == 'i' ? (double)(int64_t)((bits ^ sign) - sign) : (double)bits;
}

typedef struct {
    const uint8_t *items;
    ItemType type;
    size_t strides[3]; /* in bytes */
    BlockId *index_of; /* palette index by block id; 0 until it is met */
} Array;

static Status copy_row(const Array *array, int64_t x, int64_t y, int64_t first_z, int64_t end_z, Canvas *canvas)
{
    const uint8_t *row = array->items + (size_t)x * array->strides[0] + (size_t)y * array->strides[1];
    for (int64_t z = first_z; z < end_z; z++) {
        const double value = load_item(row + (size_t)z * array->strides[2], array->type);
        const BlockId id = value > 0 && value < BLOCK_TYPES_MAX ? (BlockId)value : BLOCK_AIR;
        if (id != value)
            return FAIL(STATUS_INVALID,
                        "the array holds %.*g at [%" PRId64 ", %" PRId64 ", %" PRId64 "], which is no block id; %s",
                        value == floor(value)  ? 17
                        : array->type.size < 8 ? 8
                                               : 16,
                        value, x, y, z,
                        value == floor(value) ? "use the world's ids, with 0 for air"
                                              : "if it holds measurements, choose a block for each range of them");
        if (id == BLOCK_AIR) continue;
        if (!array->index_of[id]) array->index_of[id] = import_add_id(canvas->import, id);
        TRY(canvas_paint(canvas, (VoxelPos){{x, y, z}}, array->index_of[id]));
    }
    return STATUS_OK;
}

/* Goes by tiles of x and z, so that turning Fortran order round stays within the cache. */
static Status copy_items(const Array *array, int64_t tile_length, Canvas *canvas)
{
    const int64_t *size = canvas->import->cells.size;
    for (int64_t tile_x = 0; tile_x < size[0]; tile_x += TILE_SIDE)
        for (int64_t y = 0; y < size[1]; y++)
            for (int64_t z = 0; z < size[2]; z += tile_length)
                for (int64_t x = tile_x; x < LESSER(tile_x + TILE_SIDE, size[0]); x++)
                    TRY(copy_row(array, x, y, z, LESSER(z + tile_length, size[2]), canvas));
    return STATUS_OK;
}

Status npy_read(Bytes file, Canvas *canvas)
{
    Import *import = canvas->import;
    canvas->options.keeps_box = true;
    import->format = "npy";
    Reader reader = reader_over(file);
    Header header;
    Array array;
    TRY(read_header(&reader, &header));
    TRY(parse_item_type(header.descr, &array.type));
    if (header.dimensions != 3)
        return FAIL(STATUS_INVALID, "the array has %d %s; reshape it to 3, in the order x, y (up), z",
                    header.dimensions, plural((uint64_t)header.dimensions, "dimension", "dimensions"));
    TRY(import_check_size(header.shape, canvas->limits));

    size_t data_size = array.type.size;
    for (int step = 0; step < 3; step++) {
        int axis = header.fortran_order ? step : 2 - step;
        array.strides[axis] = data_size;
        data_size *= (size_t)header.shape[axis];
    }
    if (reader_left(&reader) < data_size)
        return FAIL(STATUS_INVALID, "the .npy file is cut off: its shape needs %zu bytes of data, and it has %zu",
                    data_size, reader_left(&reader));
    array.items = reader_take(&reader, data_size);
    if (reader_left(&reader) > 0) import_leave_out(import, "Whatever follows the file's first array was left out.");

    TRY(canvas_begin(canvas, header.shape, CANVAS_WHOLE));
    array.index_of = memory_zeroed(BLOCK_TYPES_MAX, sizeof *array.index_of);
    Status status = copy_items(&array, header.fortran_order ? TILE_SIDE : header.shape[2], canvas);
    free(array.index_of);
    return status;
}
