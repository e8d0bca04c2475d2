#include "service/write/edit_types.h"

#include "service/base/checkpoint.h"
#include "service/base/text.h"
#include "service/database/textures.h"
#include "service/voxel/families/naming.h"
#include "service/voxel/families/turning.h"

void edit_types_free(EditTypes *types)
{
    block_table_release(types->grown);
    writes_free(&types->textures);
}

const BlockTable *edit_types_table(const EditTypes *types)
{
    return types->grown ? types->grown : types->pending->blocks;
}

static Status check_allowed(const EditTypes *types, const BlockType *type)
{
    if (types->for_admin) return STATUS_OK;
    if (!block_is_familiar(types->pending->blocks, type))
        return FAIL(STATUS_FORBIDDEN,
                    "the edit would add the block type \"%s\" to this world, which needs the scope admin", type->name);
    if (edit_types_table(types)->count < LIMIT_WRITERS_BLOCK_TYPES) return STATUS_OK;
    return FAIL(STATUS_FORBIDDEN, "adding the state \"%s\" needs the scope admin, as this world has %d block types",
                type->name, LIMIT_WRITERS_BLOCK_TYPES);
}

Status edit_types_bring(EditTypes *types, const BlockType *type, const View *source, BlockId *id)
{
    PendingCommits *pending = types->pending;
    if (block_find_same(edit_types_table(types), type, id)) return STATUS_OK;
    TRY(check_allowed(types, type));
    if (!types->grown) types->grown = block_table_copy(pending->blocks, pending->blocks->count);
    BlockType added = *type;
    added.added_at = added.changed_at = pending->head.revision + 1;
    if (!added.guid[0]) uuid_create(added.guid);
    TRY(block_table_add(types->grown, &added, id));
    if (!source) return STATUS_OK;
    return textures_copy_missing(source->txn, world_key(source->world), pending->view.txn, world_key(pending->world),
                                 &added, &types->textures);
}

Status edit_types_find(EditTypes *types, const char *name, BlockId *id)
{
    NamedBlock named;
    TRY(checkpoint());
    const Status status = block_named(edit_types_table(types), name, types->for_admin, &named);
    if (status != STATUS_OK) {
        Failure cause;
        failure_capture(&cause, status);
        return FAIL(STATUS_INVALID, "the block \"%.255s\" cannot be added: %.300s", name, cause.detail);
    }
    if (named.is_new) return edit_types_bring(types, &named.type, NULL, id);
    *id = named.id;
    return STATUS_OK;
}

static Status find_turned(EditTypes *types, const BlockType *type, const View *source, Turning turning, BlockId *id)
{
    if (turning.mirror == MIRROR_NONE && turning.quarter_turns == 0) return edit_types_bring(types, type, source, id);
    BlockType turned;
    TRY(edit_types_bring(types, block_type_turn(type, turning, &turned) ? &turned : type, source, id));
    if (block_type_is_turned(type, turning, edit_types_table(types)->types[*id])) return checkpoint();
    if (!types->first_unturned[0]) text_copy(types->first_unturned, sizeof types->first_unturned, type->name);
    types->has_more_unturned |= strcmp(types->first_unturned, type->name) != 0;
    return STATUS_OK;
}

static Status translate_value(EditTypes *types, const Paste *paste, const View *source, Turning turning, BlockId value,
                              BlockId *id)
{
    if (source) return find_turned(types, source->blocks->types[value], source, turning, id);
    const PaletteEntry entry = value < paste->palette_count ? paste->palette[value] : (PaletteEntry){NULL, value};
    const BlockTable *blocks = edit_types_table(types);
    if (entry.type && text_equal_caseless(entry.type->name, MINECRAFT_PREFIX "structure_void")) return STATUS_OK;
    /* A state that the world has as a cube turns into a cube, as it would in a copy. */
    BlockId own;
    if (entry.type && name_is_minecraft(entry.type->name) && block_table_find(blocks, entry.type->name, &own))
        return find_turned(types, blocks->types[own], NULL, turning, id);
    if (entry.type || entry.id < blocks->count)
        return find_turned(types, entry.type ? entry.type : blocks->types[entry.id], NULL, turning, id);
    return FAIL(STATUS_INVALID, "the data holds the block id %u, but this world's ids end at %u; add the type first",
                entry.id, blocks->count - 1);
}

Status edit_types_translate(EditTypes *types, const Tally *used, const Paste *paste, const View *source,
                            const Placement *placement, BlockId **ids)
{
    const Turning turning = {placement->mirror, placement->quarter_turns};
    *ids = memory_zeroed(used->size, sizeof **ids);
    for (uint32_t value = 1; value < used->size; value++)
        if (used->counts[value]) TRY(translate_value(types, paste, source, turning, (BlockId)value, &(*ids)[value]));
    return STATUS_OK;
}

void edit_types_note(const EditTypes *types, Buffer *notes)
{
    if (!types->first_unturned[0]) return;
    notes_add(notes, "\"%s\"%s no state that is turned that way, and kept %s shape.", types->first_unturned,
              types->has_more_unturned ? " and other blocks have" : " has", types->has_more_unturned ? "their" : "its");
}
