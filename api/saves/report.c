#include "api/saves/report.h"

#include "api/wire/json_out.h"
#include "service/voxel/formats/common/scene.h"

#include <inttypes.h>

#define COUNTED "%" PRIu64 " %s"
#define COUNT(count, one, many) (count), plural(count, one, many)

static const struct {
    const char *key, *one, *many; /* the last two only for what is left out */
} kinds[COUNT_KINDS] = {
    [COUNT_COLUMNS] = {"chunks", NULL, NULL},
    [COUNT_UNFINISHED] = {"unfinished_chunks", "chunk that the game had not finished",
                          "chunks that the game had not finished"},
    [COUNT_BAD] = {"bad_chunks", "bad chunk", "bad chunks"},
    [COUNT_BLOCK_ENTITIES] = {"block_entities", NULL, NULL},
    [COUNT_ENTITIES] = {"entities", "entity, such as an animal or a painting",
                        "entities, such as animals and paintings"},
    [COUNT_STRAY_BLOCK_ENTITIES] = {"stray_block_entities", "block entity that has no block",
                                    "block entities that have no block"},
    [COUNT_HUGE_BLOCK_ENTITIES] = {"huge_block_entities", "block entity that is too large",
                                   "block entities that are too large"},
    [COUNT_STRUCTURE_VOIDS] = {"structure_voids", "structure void, which is now air",
                               "structure voids, which are now air"},
    [COUNT_SCHEDULED_UPDATES] = {"scheduled_updates", "scheduled block update", "scheduled block updates"},
    [COUNT_BIOME_COLUMNS] = {"chunks_with_biomes", "chunk's biomes", "chunks' biomes"},
};

/* Each sentence ends with a zero. */
static void list_left_out(const SaveReport *report, Buffer *sentences)
{
    const TransferTotals *totals = &report->totals;
    for (int kind = 0; kind < COUNT_KINDS; kind++) {
        const uint64_t count = totals->counts[kind];
        if (count && kinds[kind].one)
            buffer_printf(sentences, COUNTED ".%c", COUNT(count, kinds[kind].one, kinds[kind].many), 0);
    }
    if (totals->bad_regions)
        buffer_printf(sentences, COUNTED ".%c", COUNT(totals->bad_regions, "bad region file", "bad region files"), 0);
    if (totals->is_clipped) buffer_printf(sentences, "What lies outside the world's bounds.%c", 0);
    for (uint32_t i = 0; i < report->save->other_dimension_count; i++)
        buffer_printf(sentences, "The dimension %s, which --dimension chooses.%c", report->save->other_dimensions[i],
                      0);
}

static void print_json(const SaveReport *report, Buffer *left_out)
{
    const TransferTotals *totals = &report->totals;
    const uint64_t commits = report->is_dry ? 0 : totals->commits;
    Buffer out = {0};
    out_open(&out, NULL, '{');
    out_text(&out, "format", "save");
    out_integer(&out, "revision", commits ? totals->last_revision : report->revision_before);
    out_integer(&out, "commits", (int64_t)commits);
    out_integer(&out, "changed", (int64_t)totals->changed);
    out_integer(&out, "data_changed", (int64_t)totals->changed_data);
    out_integer(&out, "occupied", (int64_t)totals->occupied);
    for (int kind = 0; kind < COUNT_KINDS; kind++) out_integer(&out, kinds[kind].key, (int64_t)totals->counts[kind]);
    out_integer(&out, "chunks_already_there", (int64_t)totals->held_columns);
    out_integer(&out, "bad_regions", (int64_t)totals->bad_regions);
    out_bool(&out, "created", report->has_created);
    if (report->is_dry) out_bool(&out, "dry_run", true);
    if (report->has_spawn) out_integers(&out, "spawn", report->spawn.axis, 3);
    out_open(&out, "left_out", '[');
    for (size_t at = 0; at < left_out->size; at += strlen((char *)left_out->data + at) + 1) {
        terminal_defuse((char *)left_out->data + at);
        out_text(&out, NULL, (char *)left_out->data + at);
    }
    out_close(&out, ']');
    out_close(&out, '}');
    printf("%.*s\n", (int)out.size, (const char *)out.data);
    buffer_free(&out);
}

static void print_changes(const SaveReport *report)
{
    const TransferTotals *totals = &report->totals;
    if (report->is_dry) {
        printf("A dry run: it would change");
    } else if (totals->commits == 0) {
        puts("Nothing changed.");
        return;
    } else if (totals->commits == 1) {
        printf("Revision %" PRId64 " changed", totals->last_revision);
    } else {
        printf("%" PRIu64 " commits, from revision %" PRId64 " to %" PRId64 ", changed", totals->commits,
               totals->first_revision, totals->last_revision);
    }
    printf(" " COUNTED, COUNT(totals->changed, "voxel", "voxels"));
    if (totals->changed_data) printf(" and the data of %" PRIu64, totals->changed_data);
    if (!report->is_dry) printf(", and added " COUNTED, COUNT(totals->added_types, "block type", "block types"));
    puts(".");
}

static void print_text(const SaveReport *report, Buffer *left_out)
{
    const TransferTotals *totals = &report->totals;
    if (report->has_created) puts("Created the world.");
    if (totals->held_columns)
        printf(COUNTED " unchanged since the last import.\n", COUNT(totals->held_columns, "chunk is", "chunks are"));
    if (totals->counts[COUNT_COLUMNS] || !totals->held_columns)
        printf("Read " COUNTED ", with " COUNTED " and " COUNTED ".\n",
               COUNT(totals->counts[COUNT_COLUMNS], "chunk", "chunks"), COUNT(totals->occupied, "block", "blocks"),
               COUNT(totals->counts[COUNT_BLOCK_ENTITIES], "block entity", "block entities"));
    print_changes(report);
    if (report->has_spawn)
        printf("The spawn is at %" PRId64 ",%" PRId64 ",%" PRId64 ".\n", report->spawn.x, report->spawn.y,
               report->spawn.z);
    for (size_t at = 0; at < left_out->size; at += strlen((char *)left_out->data + at) + 1)
        terminal_line(stdout, "Left out: %s", (char *)left_out->data + at);
}

void report_print(const SaveReport *report, bool as_json)
{
    Buffer left_out = {0};
    list_left_out(report, &left_out);
    (as_json ? print_json : print_text)(report, &left_out);
    buffer_free(&left_out);
    fflush(stdout);
}
