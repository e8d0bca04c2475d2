#include "api/wire/edit_json.h"

#include "api/wire/block_names.h"
#include "api/wire/json_out.h"
#include "service/base/text.h"

/* Lengths may span the whole range, so that a shape can be far larger than the bounds that clip it. */
#define LENGTH_MAX (2.0 * (VOXEL_MAX + 1))
#define AXIS_LENGTH_MIN 1e-9

static Status read_label(Field field, char **copy)
{
    const char *text = NULL;
    TRY(field_text(field, LIMIT_LABEL_BYTES, &text));
    *copy = memory_copy_text(text);
    return STATUS_OK;
}

Status edit_note_from_json(const Field *object, Edit *edit)
{
    const Field as = optional(object, "as"), actor = optional(object, "actor");
    if (as.value && actor.value && !json_equal(as.value, actor.value))
        return FIELD_FAIL(STATUS_INVALID, &as, "and actor name different people; leave out actor");
    TRY(read_label(as.value ? as : actor, &edit->note.actor));
    if (as.value && !*edit->note.actor)
        return FIELD_FAIL(STATUS_INVALID, &as, "is empty; give a name, or leave it out");
    edit->obeys_zones = as.value != NULL;
    TRY(read_label(optional(object, "label"), &edit->note.label));
    TRY(field_integer(optional(object, "tick"), 0, INTEGER_MAX, &edit->note.tick));
    TRY(field_json_text(optional(object, "meta"), LIMIT_META_BYTES, &edit->note.meta));
    return field_bool(optional(object, "dry_run"), &edit->dry_run);
}

static Status read_only(Field list, const BlockTable *blocks, Op *op)
{
    size_t count;
    TRY(field_list(&list, BLOCK_TYPES_MAX, &count));
    op->only.active = list.value != NULL;
    for (size_t i = 0; i < count; i++) {
        BlockId id;
        char *pattern;
        TRY(block_pattern_from_json(field_item(&list, i), blocks, &id, &pattern));
        if (pattern)
            *ARRAY_PUSH(op->only_patterns, op->only_pattern_count) = pattern;
        else
            *ARRAY_PUSH(op->only.blocks, op->only.count) = id;
        TRY(block_check_pattern_count(&list, op->only_pattern_count));
    }
    block_filter_sort(&op->only);
    return STATUS_OK;
}

Status op_data_from_json(const Field *object, Op *op)
{
    op->sets_data = json_object_get(object->value, "data") != NULL;
    if (op->kind == OP_DATA && !op->sets_data)
        return FIELD_FAIL(STATUS_INVALID, object, "has no data; give a value, or null to remove it");
    return op->sets_data ? field_json_text(optional(object, "data"), LIMIT_DATUM_BYTES, &op->data) : STATUS_OK;
}

static Status read_set(const Field *object, Op *op)
{
    VoxelPos pos = {{0}};
    TRY(field_voxel(required(object, "pos"), &pos));
    op->fill.shape = shape_box((VoxelBox){pos, pos});
    return op_data_from_json(object, op);
}

static Status read_box(const Field *object, Op *op)
{
    op->fill.shape = shape_box(box_nowhere);
    return field_box(object, true, &op->fill.shape.box);
}

static Status read_round(const Field *object, double *radius, Point *sweep)
{
    *sweep = (Point){{0}};
    TRY(field_number(required(object, "radius"), 0, LENGTH_MAX, radius));
    return field_triple(optional(object, "sweep"), -LENGTH_MAX, LENGTH_MAX, sweep->axis);
}

static Status read_sphere(const Field *object, Op *op)
{
    Point centre, sweep;
    double radius;
    TRY(field_point(required(object, "center"), &centre));
    TRY(read_round(object, &radius, &sweep));
    op->fill.shape = shape_sphere(centre, radius, sweep);
    return STATUS_OK;
}

static Status read_cylinder(const Field *object, Op *op)
{
    Point from, to, sweep;
    double radius, length_squared = 0;
    TRY(field_point(required(object, "from"), &from));
    TRY(field_point(required(object, "to"), &to));
    TRY(read_round(object, &radius, &sweep));
    for (int axis = 0; axis < 3; axis++)
        length_squared += (to.axis[axis] - from.axis[axis]) * (to.axis[axis] - from.axis[axis]);
    if (length_squared < AXIS_LENGTH_MIN * AXIS_LENGTH_MIN)
        return FIELD_FAIL(STATUS_INVALID, object,
                          "has from and to at the same point, so the cylinder has no direction; move one");
    op->fill.shape = shape_cylinder(from, to, radius, sweep);
    return STATUS_OK;
}

Status placement_from_json(const Field *object, Placement *placement)
{
    static const char *const axes[] = {"x", "y", "z"};
    const Field rotate = optional(object, "rotate");
    int64_t degrees = 0;
    int axis = -1;
    TRY(field_integer(rotate, -360, 360, &degrees));
    if (degrees % 90)
        return FIELD_FAIL(STATUS_INVALID, &rotate, "must be 0, 90, 180 or 270 degrees, not %d", (int)degrees);
    TRY(field_keyword(optional(object, "mirror"), axes, COUNT_OF(axes), &axis));
    placement->quarter_turns = (int)(degrees + 360) / 90 % 4;
    placement->mirror = (Mirror)(MIRROR_X + axis);
    return field_bool(optional(object, "air"), &placement->air);
}

static Status read_copy(const Field *object, Op *op)
{
    const Field source = optional(object, "source");
    op->placement.air = true;
    op->source.revision = REVISION_NEWEST;
    TRY(field_box(object, true, &op->source.box));
    TRY(field_voxel(required(object, "to"), &op->placement.to));
    TRY(placement_from_json(object, &op->placement));
    TRY(field_object(&source, NAMES("world", "rev")));
    TRY(read_label(optional(&source, "world"), &op->source.world));
    return field_revision(optional(&source, "rev"), &op->source.revision);
}

static const char *const op_names[] = {"set", "box", "sphere", "cylinder", "copy", "data"};

static const struct {
    OpKind kind;
    Status (*read)(const Field *object, Op *op);
    const char *const *fields;
} op_readers[] = {
    {OP_SET, read_set, NAMES("op", "pos", "block", "data", "only")},
    {OP_FILL, read_box, NAMES("op", "min", "max", "block", "only", "hollow")},
    {OP_FILL, read_sphere, NAMES("op", "center", "radius", "sweep", "block", "only", "hollow")},
    {OP_FILL, read_cylinder, NAMES("op", "from", "to", "radius", "sweep", "block", "only", "hollow")},
    {OP_COPY, read_copy, NAMES("op", "min", "max", "to", "rotate", "mirror", "air", "source", "only")},
    {OP_DATA, read_set, NAMES("op", "pos", "data", "only")},
};

static Status read_op(const Field *object, const BlockTable *blocks, Edit *edit)
{
    int which = 0;
    TRY(field_object(object, NULL));
    TRY(field_keyword(required(object, "op"), op_names, COUNT_OF(op_names), &which));
    TRY(field_object(object, op_readers[which].fields));
    Op *op = edit_add_op(edit, op_readers[which].kind);
    TRY(op_readers[which].read(object, op));
    TRY(read_only(optional(object, "only"), blocks, op));
    if (op->kind == OP_COPY || op->kind == OP_DATA) return STATUS_OK;
    TRY(block_state_from_json(required(object, "block"), blocks, &op->fill.block, &op->state));
    return field_bool(optional(object, "hollow"), &op->fill.hollow);
}

static Status read_expectations(const Field *object, const BlockTable *blocks, Edit *edit)
{
    Field list = optional(object, "expect");
    size_t count;
    TRY(field_list(&list, LIMIT_OPS, &count));
    for (size_t i = 0; i < count; i++) {
        const Field item = field_item(&list, i);
        Expectation *expected = ARRAY_PUSH(edit->expectations, edit->expectation_count);
        *expected = (Expectation){0};
        TRY(field_object(&item, NAMES("pos", "block", "data_revision")));
        const Field data_revision = optional(&item, "data_revision");
        expected->checks_data = data_revision.value != NULL;
        expected->takes_any_block = expected->checks_data && !optional(&item, "block").value;
        TRY(field_revision(data_revision, &expected->data_revision));
        TRY(field_voxel(required(&item, "pos"), &expected->pos));
        if (!expected->takes_any_block)
            TRY(block_pattern_from_json(required(&item, "block"), blocks, &expected->block, &expected->pattern));
    }
    const Field unchanged = optional(object, "expect_unchanged");
    if (!unchanged.value) return STATUS_OK;
    TRY(field_object(&unchanged, NAMES("min", "max", "since")));
    TRY(field_box(&unchanged, true, &edit->unchanged_box));
    return field_revision(required(&unchanged, "since"), &edit->unchanged_since);
}

Status edit_from_json(const Field *object, const BlockTable *blocks, Edit *edit)
{
    Field ops = required(object, "ops");
    size_t count;
    TRY(field_list(&ops, LIMIT_OPS, &count));
    edit->lists_ops = true;
    for (size_t i = 0; i < count; i++) {
        const Field item = field_item(&ops, i);
        TRY(read_op(&item, blocks, edit));
    }
    TRY(read_expectations(object, blocks, edit));
    return edit_note_from_json(object, edit);
}

Status commit_filter_from_json(const Field *object, CommitFilter *filter)
{
    *filter = commit_filter_all();
    filter->boxed = optional(object, "min").value != NULL;
    TRY(field_revision(optional(object, "after"), &filter->after));
    TRY(field_revision(optional(object, "until"), &filter->until));
    TRY(field_box(object, false, &filter->box));
    TRY(read_label(optional(object, "label"), &filter->label));
    return read_label(optional(object, "actor"), &filter->actor);
}

Status revert_from_json(const Field *object, Edit *edit)
{
    static const char *const policies[] = {"skip", "force"};
    const Field select = required(object, "select");
    int policy = 0;
    edit->note.kind = COMMIT_REVERT;
    edit->revert = memory_zeroed(1, sizeof *edit->revert);
    const CommitFilter *filter = &edit->revert->select;
    TRY(field_object(&select, NAMES("after", "until", "actor", "label", "min", "max")));
    TRY(commit_filter_from_json(&select, &edit->revert->select));
    if (filter->after == REVISION_OLDEST && filter->until == INT64_MAX && !filter->actor && !filter->label &&
        !filter->boxed)
        return FIELD_FAIL(STATUS_INVALID, &select,
                          "is empty; give after, until, actor, label, or min and max (after 0 selects everything)");
    TRY(field_keyword(optional(object, "conflicts"), policies, COUNT_OF(policies), &policy));
    edit->revert->force = policy == 1;
    return edit_note_from_json(object, edit);
}

Status merge_from_json(const Field *object, Edit *edit)
{
    static const char *const policies[] = {"fail", "ours", "theirs"};
    const Field source = required(object, "source");
    int policy = CONFLICTS_FAIL;
    Merge *merge = edit->merge =
        memory_copy(&(Merge){.source = {box_everywhere, NULL, REVISION_NEWEST}}, sizeof *merge);
    TRY(field_object(&source, NAMES("world", "rev")));
    TRY(read_label(required(&source, "world"), &merge->source.world));
    TRY(field_revision(optional(&source, "rev"), &merge->source.revision));
    TRY(field_box(object, false, &merge->source.box));
    TRY(field_keyword(optional(object, "conflicts"), policies, COUNT_OF(policies), &policy));
    edit->note.kind = COMMIT_MERGE;
    merge->policy = (ConflictPolicy)policy;
    return edit_note_from_json(object, edit);
}

Status edit_key_from_json(const Field *object, const char **key)
{
    const Field field = optional(object, "idempotency_key");
    *key = NULL;
    TRY(field_text(field, LIMIT_LABEL_BYTES, key));
    const char *text = *key;
    if (text && !*text) return FIELD_FAIL(STATUS_INVALID, &field, "is empty; give a key, or leave it out");
    if (!text || (text_is_printable(text) && *text != ' ' && text[strlen(text) - 1] != ' ')) return STATUS_OK;
    return FIELD_FAIL(STATUS_INVALID, &field, "must be printable text with no space at either end, as a header is");
}

void edit_put_alone(Buffer *body, const Field *object)
{
    out_open(body, NULL, '{');
    for (const char *const *name = NAMES(EDIT_FIELDS); *name; name++)
        if (json_object_get(object->value, *name)) out_value(body, *name, json_object_get(object->value, *name));
    out_close(body, '}');
}

uint64_t edit_fingerprint(const char *method, const char *path, Bytes arguments, Bytes body)
{
    Buffer target = {0};
    buffer_put_string(&target, method);
    buffer_put(&target, path, strlen(path) - (path[strlen(path) - 1] == '/'));
    buffer_put_u8(&target, 0);
    buffer_put(&target, arguments.data, arguments.size);
    const uint64_t hash = hash_bytes(body.data, body.size, hash_bytes(target.data, target.size, 0));
    buffer_free(&target);
    return hash;
}
