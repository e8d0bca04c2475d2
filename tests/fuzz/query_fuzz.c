/* The text of one parameter in a query or a path, read as each kind of field. What is accepted lies within limits. */
#include "api/http/router.h"
#include "tests/fuzz/target.h"

#include <math.h>

static void try_scalars(Field field)
{
    static const char *const keywords[] = {"raw", "npy"};
    int64_t integer = 0;
    int32_t coordinate = 0;
    double number = 0;
    const char *text = "";
    int place = 0;
    if (ACCEPTED(field_integer(field, -5, 1000, &integer))) assert(integer >= -5 && integer <= 1000);
    if (ACCEPTED(field_revision(field, &integer))) assert(integer >= 0 && integer <= INTEGER_MAX);
    if (ACCEPTED(field_number(field, -1e9, 1e9, &number))) assert(fabs(number) <= 1e9);
    if (ACCEPTED(field_node_coordinate(field, 7, &coordinate)))
        assert(coordinate >= -(1 << 24) && coordinate < 1 << 24);
    if (ACCEPTED(field_text(field, 8, &text))) assert(strlen(text) <= 8);
    if (ACCEPTED(field_keyword(field, keywords, COUNT_OF(keywords), &place))) assert(place == 0 || place == 1);
    ACCEPTED(field_bool(field, &(bool){false}));
}

/* Reading a list replaces the text in the query, so each reader looks the field up afresh. */
static void try_lists(const Field *query)
{
    static const BlockTable *blocks;
    if (!blocks) blocks = block_table_create(BLOCK_BUILTIN_COUNT);
    VoxelPos pos = {{0}};
    unsigned lods = 0;
    size_t count;
    if (ACCEPTED(field_voxel(required(query, "name"), &pos)))
        assert(box_encloses(box_everywhere, (VoxelBox){pos, pos}));
    if (ACCEPTED(field_lods(required(query, "name"), &lods))) assert(lods < 1u << LOD_COUNT);
    Field field = required(query, "name");
    if (!ACCEPTED(field_list(&field, 16, &count))) return;
    assert(count <= 16);
    for (size_t i = 0; i < count; i++) {
        BlockId block = 0;
        if (ACCEPTED(field_block(field_item(&field, i), blocks, &block))) assert(block < blocks->count);
    }
}

static void try_input(Bytes input)
{
    char *escaped = text_of(input);
    const Field query = field_root(json_object(), true);
    if (json_object_set_new(query.value, "name", route_unescape(escaped, strlen(escaped))) == 0) {
        try_scalars(required(&query, "name"));
        try_lists(&query);
    }
    json_decref(query.value);
    free(escaped);
}

static void write_sample(unsigned choice, Buffer *sample)
{
    static const char *const samples[] = {"3.0", "-1, 2,%203", "[1,2,3]", "0,1,7", "TRUE", "NPY", "water,a[b=1,c=2],4"};
    buffer_put_text(sample, samples[choice % COUNT_OF(samples)]);
}
