/* Each document goes to every reader of JSON bodies. What one accepts is then used, in a small way, as the service
 * would use it: the checks in the readers are all that keeps extreme numbers from the geometry. */
#include "api/wire/block_json.h"
#include "api/wire/edit_json.h"
#include "api/wire/json_in.h"
#include "api/wire/json_out.h"
#include "api/wire/query_json.h"
#include "api/wire/world_json.h"
#include "tests/fuzz/target.h"

static void check_row(const Shape *shape)
{
    const VoxelBox box = shape->box;
    if (box_is_empty(box)) return;
    assert(box_encloses(box_everywhere, box));
    /* At both ends and in the middle, a chunk's worth at a time, as a brush asks. */
    for (int place = 0; place <= 2; place++) {
        const int64_t z = box.min.z + (box.max.z - box.min.z) * place / 2;
        const Span within = {z - CHUNK_SIDE, z + CHUNK_SIDE};
        const Span row = shape_row(shape, (box.min.x + box.max.x) / 2, (box.min.y + box.max.y) / 2, within);
        assert(row.first > row.last || (row.first >= within.first && row.last <= within.last));
    }
}

static void try_edits(const Field *root, const BlockTable *blocks)
{
    Edit *edit = edit_create(), *revert = edit_create();
    if (ACCEPTED(edit_from_json(root, blocks, edit)))
        for (size_t i = 0; i < edit->op_count; i++) {
            if (edit->ops[i].kind == OP_COPY) continue;
            assert(edit->ops[i].fill.block < blocks->count);
            check_row(&edit->ops[i].fill.shape);
        }
    ACCEPTED(revert_from_json(root, revert));
    edit_free(edit);
    edit_free(revert);
}

static void try_world(const Field *root)
{
    WorldPlan *plan;
    Generator *generator;
    if (ACCEPTED(world_plan_from_json(root, &plan)) &&
        ACCEPTED(generator_create(&plan->settings.generator, &generator)))
        generator_destroy(generator);
    world_plan_free(plan);
}

static void try_block(const Field *root, BlockTable *blocks)
{
    BlockType type = *blocks->types[BLOCK_GRASS];
    BlockId id;
    char *changed_meta = NULL, *meta = NULL;
    ACCEPTED(block_change_from_json(root, &type, &changed_meta));
    const bool is_added =
        ACCEPTED(block_from_json(root, &type, &meta)) && ACCEPTED(block_table_add(blocks, &type, &id));
    free(changed_meta);
    free(meta);
    if (!is_added) return;
    Buffer text = {0};
    block_to_json(&text, id, blocks->types[id]);
    json_t *written = json_loadb((const char *)text.data, text.size, 0, NULL);
    assert(written && strcmp(json_string_value(json_object_get(written, "name")), type.name) == 0);
    json_decref(written);
    buffer_free(&text);
}

/* Stone below y = 0, and air above. */
static Status flat_land(void *context, ChunkPos pos, const Chunk **chunk)
{
    *chunk = ((Chunk **)context)[pos.y < 0];
    return STATUS_OK;
}

static void try_queries(const Field *root, const BlockTable *blocks)
{
    enum { SMALL_SWEEP_VOXELS = 1 << 14 };
    Chunk *chunks[] = {chunk_create_uniform(BLOCK_AIR), chunk_create_uniform(BLOCK_STONE)};
    const VoxelSource source = {flat_land, (void *)chunks, blocks, box_everywhere};
    unsigned mask;
    Ray ray;
    RayHit ray_hit;
    Sweep sweep;
    SweepHit sweep_hit;
    ACCEPTED(matter_mask_from_json(optional(root, "hit"), &mask));
    if (ACCEPTED(ray_from_json(root, &ray)) && ACCEPTED(ray_cast(&source, ray, ~0u, &ray_hit)) && ray_hit.hit)
        assert(ray_hit.voxel.y < 0 && ray_hit.distance >= 0 && ray_hit.distance <= ray.max_distance);
    if (ACCEPTED(sweep_from_json(root, &sweep)) && sweep_cost(sweep) < SMALL_SWEEP_VOXELS &&
        ACCEPTED(sweep_box(&source, sweep, ~0u, &sweep_hit)) && sweep_hit.hit)
        assert(sweep_hit.voxel.y < 0 && sweep_hit.fraction >= 0 && sweep_hit.fraction <= 1);
    chunk_release(chunks[0]);
    chunk_release(chunks[1]);
}

/* As with a commit's meta: our writer's text must mean the same to jansson, which has one kind of number then. */
static void check_rewritten(Bytes input, const json_t *root)
{
    Buffer text = {0};
    out_value(&text, NULL, root);
    json_t *given = json_loadb((const char *)input.data, input.size, JSON_DECODE_INT_AS_REAL, NULL),
           *written = json_loadb((const char *)text.data, text.size, JSON_DECODE_INT_AS_REAL, NULL);
    assert(written && (!given || json_equal(given, written)));
    json_decref(given);
    json_decref(written);
    buffer_free(&text);
}

static void try_input(Bytes input)
{
    JsonDocument document;
    if (ACCEPTED(json_parse(input, "the body", &document))) {
        const Field root = field_root(document.root, false);
        BlockTable *blocks = block_table_create(BLOCK_BUILTIN_COUNT);
        check_rewritten(input, document.root);
        try_edits(&root, blocks);
        try_world(&root);
        try_block(&root, blocks);
        try_queries(&root, blocks);
        block_table_release(blocks);
    }
    json_document_free(&document);
}

static void write_sample(unsigned choice, Buffer *sample)
{
    static const char *const samples[] = {
        "{'ops':[{'op':'set','pos':[4,2,9],'block':'air'}],'actor':'a','tick':1,'label':'b','meta':[1.5]}",
        "{'ops':[{'op':'box','min':[0,0,0],'max':[9,9,9],'block':1,'only':['air',2],'hollow':true}],'dry_run':true}",
        "{'ops':[{'op':'sphere','center':[5.5,5,5],'radius':4,'sweep':[0,1,0],'block':0}]}",
        "{'ops':[{'op':'cylinder','from':[0,5,0],'to':[30,6,2],'radius':5,'sweep':[0,0,0.4],'block':0}]}",
        "{'ops':[{'op':'copy','min':[0,0,0],'max':[9,9,9],'to':[4,0,0],'rotate':90,'mirror':'x','source':{'rev':3}}]}",
        "{'ops':[],'expect':[{'pos':[4,2,9],'block':1}],'expect_unchanged':{'min':[0,0,0],'max':[9,9,9],'since':4}}",
        "{'select':{'after':1,'until':9,'actor':'a','min':[0,0,0],'max':[9,9,9]},'conflicts':'force'}",
        "{'name':'a','seed':7,'voxel_size':0.1,'position':[1,2,3],'bounds':{'min':[0,0,0],'max':[9,9,9]}}",
        "{'name':'a','params':{'palette':{'grass':'sand'},'veins':[{'block':'glass','in':'sand','below':4}]}}",
        "{'name':'a','generator':'layers','blocks':[{'name':'b'}],'params':{'layers':[{'block':'b','below':4}]}}",
        "{'name':'a','generator':'density','params':{'scale':2},'retention':{'max_revisions':5,'max_age_seconds':1}}",
        "{'name':'a','guid':'00000000-0000-4000-8000-000000000000','type':'liquid','size':[1,0.5,1],'opacity':0.5}",
        "{'color':'#55595e','textures':{'all':'a','side':'b','+y':null},'speed':2}",
        "{'origin':[0.5,9,0.5],'direction':[1,-1,0],'max_distance':30}",
        "{'origin':[0,6,0],'to':[40,-1,9]}",
        "{'min':[0.2,3,0.2],'max':[0.8,4.8,0.8],'move':[1,-9,0]}",
        "{'hit':['solid','gas']}",
    };
    for (const char *at = samples[choice % COUNT_OF(samples)]; *at; at++)
        buffer_put_u8(sample, *at == '\'' ? '"' : (uint8_t)*at);
}
