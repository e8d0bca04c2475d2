#include "api/wire/params_json.h"

#include "api/wire/json_out.h"

#include <inttypes.h>

static Status read_layers(Field list, const BlockTable *blocks, GeneratorSpec *spec)
{
    size_t count;
    TRY(field_list(&list, GENERATOR_LAYERS_MAX, &count));
    if (list.value) spec->layer_count = (uint32_t)count;
    for (size_t i = 0; i < count; i++) {
        const Field item = field_item(&list, i), below = required(&item, "below");
        GeneratorLayer *layer = &spec->layers[i];
        TRY(field_object(&item, NAMES("block", "below")));
        TRY(field_block(required(&item, "block"), blocks, &layer->block));
        TRY(field_integer(below, VOXEL_MIN, VOXEL_MAX + 1, &layer->below));
        if (i && layer->below <= layer[-1].below)
            return FIELD_FAIL(STATUS_INVALID, &below,
                              "must be above the layer before, at %" PRId64 "; list layers from the bottom up",
                              layer[-1].below);
    }
    return STATUS_OK;
}

static Status read_palette(Field palette, const BlockTable *blocks, GeneratorSpec *spec)
{
    TRY(field_object(&palette, NULL));
    bool is_given[BLOCK_BUILTIN_COUNT] = {0};
    for (void *at = json_object_iter(palette.value); at; at = json_object_iter_next(palette.value, at)) {
        const char *name = json_object_iter_key(at);
        BlockId key;
        if (!block_table_find(blocks, name, &key))
            return FIELD_FAIL(STATUS_INVALID, &palette, "replaces \"%.100s\", and there is no block of that name",
                              name);
        if (key == BLOCK_AIR || key >= BLOCK_BUILTIN_COUNT)
            return FIELD_FAIL(STATUS_INVALID, &palette,
                              "cannot replace \"%s\"; each key is a block that the generator makes, such as grass, and "
                              "its value the block to put there",
                              name);
        if (is_given[key]) return FIELD_FAIL(STATUS_INVALID, &palette, "replaces \"%s\" twice", name);
        is_given[key] = true;
        TRY(field_block(required(&palette, name), blocks, &spec->palette[key]));
    }
    return STATUS_OK;
}

static Status read_veins(Field list, const BlockTable *blocks, GeneratorSpec *spec)
{
    size_t count;
    TRY(field_list(&list, GENERATOR_VEINS_MAX, &count));
    spec->vein_count = (uint32_t)count;
    for (size_t i = 0; i < count; i++) {
        const Field item = field_item(&list, i);
        GeneratorVein *vein = &spec->veins[i];
        *vein = (GeneratorVein){.above = VOXEL_MIN, .below = VOXEL_MAX + 1, .amount = 1};
        TRY(field_object(&item, NAMES("block", "in", "above", "below", "amount")));
        TRY(field_block(required(&item, "block"), blocks, &vein->block));
        TRY(field_block(required(&item, "in"), blocks, &vein->in));
        TRY(field_integer(optional(&item, "above"), VOXEL_MIN, VOXEL_MAX, &vein->above));
        TRY(field_integer(optional(&item, "below"), VOXEL_MIN, VOXEL_MAX + 1, &vein->below));
        TRY(field_number(optional(&item, "amount"), 0, GENERATOR_VEIN_AMOUNT_MAX, &vein->amount));
    }
    return STATUS_OK;
}

static Status read_heightmap(Field field, GeneratorSpec *spec)
{
    enum { SHOWN_BYTES_MAX = 255 };
    const char *name = "";
    if (field.value) TRY(field_text(field, SHOWN_BYTES_MAX, &name));
    if (elevation_parse_name(name, &spec->heightmap)) return STATUS_OK;
    return FIELD_FAIL(STATUS_INVALID, &field, "must be the id that POST /v1/heightmaps gave for a PNG");
}

Status params_from_json(Field params, const BlockTable *blocks, GeneratorSpec *spec)
{
    int count;
    const GeneratorParam *known = generator_params(spec->kind, &count);
    const char *names[GENERATOR_PARAMS_MAX + 4] = {0}, **name = names;
    if (spec->kind == GENERATOR_HEIGHTMAP) *name++ = "heightmap";
    for (int i = 0; i < count; i++) *name++ = known[i].name;
    if (spec->kind == GENERATOR_LAYERS) *name++ = "layers";
    if (generator_takes_own_blocks(spec->kind)) {
        *name++ = "palette";
        *name = "veins";
    }
    TRY(field_object(&params, names));

    for (int i = 0; i < count; i++) {
        const Field param = optional(&params, known[i].name);
        int64_t whole;
        if (known[i].whole) TRY(field_integer(param, (int64_t)known[i].least, (int64_t)known[i].most, &whole));
        TRY(field_number(param, known[i].least, known[i].most, &spec->params[i]));
    }
    if (spec->kind == GENERATOR_HEIGHTMAP) TRY(read_heightmap(optional(&params, "heightmap"), spec));
    TRY(read_palette(optional(&params, "palette"), blocks, spec));
    TRY(read_veins(optional(&params, "veins"), blocks, spec));
    return read_layers(optional(&params, "layers"), blocks, spec);
}

static void put_layers(Buffer *out, const GeneratorSpec *spec, const BlockTable *blocks)
{
    out_open(out, "layers", '[');
    for (uint32_t i = 0; i < spec->layer_count; i++) {
        out_open(out, NULL, '{');
        out_text(out, "block", blocks->types[spec->layers[i].block]->name);
        out_integer(out, "below", spec->layers[i].below);
        out_close(out, '}');
    }
    out_close(out, ']');
}

static void put_own_blocks(Buffer *out, const GeneratorSpec *spec, const BlockTable *blocks)
{
    out_open(out, "palette", '{');
    for (int key = 0; key < BLOCK_BUILTIN_COUNT; key++)
        if (spec->palette[key] != key) out_text(out, blocks->types[key]->name, blocks->types[spec->palette[key]]->name);
    out_close(out, '}');
    out_open(out, "veins", '[');
    for (const GeneratorVein *vein = spec->veins; vein != spec->veins + spec->vein_count; vein++) {
        out_open(out, NULL, '{');
        out_text(out, "block", blocks->types[vein->block]->name);
        out_text(out, "in", blocks->types[vein->in]->name);
        if (vein->above > VOXEL_MIN) out_integer(out, "above", vein->above);
        if (vein->below <= VOXEL_MAX) out_integer(out, "below", vein->below);
        out_number(out, "amount", vein->amount);
        out_close(out, '}');
    }
    out_close(out, ']');
}

void params_put(Buffer *out, const GeneratorSpec *spec, const BlockTable *blocks)
{
    int count;
    const GeneratorParam *known = generator_params(spec->kind, &count);
    out_open(out, "params", '{');
    if (spec->kind == GENERATOR_HEIGHTMAP) out_text(out, "heightmap", elevation_name(spec->heightmap).text);
    for (int i = 0; i < count; i++) out_number(out, known[i].name, spec->params[i]);
    if (spec->kind == GENERATOR_LAYERS) put_layers(out, spec, blocks);
    if (spec_has_own_blocks(spec)) put_own_blocks(out, spec, blocks);
    out_close(out, '}');
}
