/* The layout is that of LMDB's data version 1 on a 64-bit machine:
 *
 *   page    u64 its own number, u16 0, u16 kind, u16 where the offsets end, u16 where the nodes begin, u16 offsets...
 *   node    u32 size of the value, u16 flags, u16 size of the key, the key, the value; padded to an even size.
 *           In a branch the first six bytes are the child's number. A large value is the number of its first page.
 *
 * Pages 0 and 1 are headers, written in turn. Each names the roots of the list of free pages and of the catalogue,
 * whose values name the roots of the tables. */
#include "storage/pages.h"

#include "service/base/memory.h"
#include "storage/checksum.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum { KIND_BRANCH = 1, KIND_LEAF = 2, KIND_LARGE_VALUE = 4, KIND_HEADER = 8, NODE_IS_LARGE = 1, NODE_IS_TABLE = 2 };
enum { PAGE_BYTES_LEAST = 4096, PAGE_BYTES_MOST = 32768, DEPTH_MAX = 32, FREE_LIST_FLAGS = 0x4008 };
/* Trees that are no table of ours. */
enum { TREE_FREE_LIST = TABLE_COUNT, TREE_CATALOGUE };
#define MAGIC UINT32_C(0xbeefc0de)
#define NO_PAGE UINT64_MAX

typedef struct {
    uint64_t number;
    uint16_t unused, kind, offsets_end, nodes_start;
} PageHead;

typedef struct {
    uint32_t size;
    uint16_t flags, key_size;
} NodeHead;

typedef struct {
    uint32_t page_bytes; /* in the free list's alone */
    uint16_t flags, depth;
    uint64_t branch_pages, leaf_pages, large_pages, entries, root;
} Tree;

typedef struct {
    PageHead head;
    uint32_t magic, version;
    uint64_t address, map_bytes;
    Tree free_list, catalogue;
    uint64_t last_page, transaction;
} Header;

typedef struct {
    PageWalk *walk;
    int descriptor;
    Header header;
    size_t page_bytes;
    uint64_t file_pages;
    Tree tables[TABLE_COUNT];
    uint8_t *owners;      /* by page: 0, or the last tree that reached it, plus 1 */
    uint64_t shared_page; /* one that this tree reached after another did, or 0 */
    Buffer large_value;
    int tree;
    int format; /* the file's, once its row has been met */
    uint64_t entries, free_past_the_end, bytes_read, faults;
    bool has_paused;
} Walker;

static const char *tree_name(int tree)
{
    return tree < TABLE_COUNT ? table_schemas[tree].name : tree == TREE_FREE_LIST ? "of free pages" : "of tables";
}

static Status report(Walker *walker, FaultKind kind)
{
    walker->faults++;
    walker->walk->has_met_damaged_page |= kind == FAULT_IN_STRUCTURE;
    return walker->walk->on_fault ? walker->walk->on_fault(walker->walk->context, kind) : STATUS_DAMAGED;
}

static Status report_page(Walker *walker, uint64_t number, const char *what)
{
    status_explain("page %" PRIu64 " of the table %s is damaged: %s", number, tree_name(walker->tree), what);
    return report(walker, FAULT_IN_STRUCTURE);
}

/* A page that another tree has reached is read all the same, as that one may have been led astray. */
static bool mark_seen(Walker *walker, uint64_t number)
{
    if (number < 2 || number >= walker->file_pages || walker->owners[number] == walker->tree + 1) return false;
    if (walker->owners[number]) walker->shared_page = number;
    walker->owners[number] = (uint8_t)(walker->tree + 1);
    return true;
}

/* NULL, or else what is wrong. */
static const char *read_pages(Walker *walker, uint64_t number, size_t bytes, uint8_t *pages)
{
    if (number > walker->header.last_page || number >= walker->file_pages) return "it lies past the end of the file";
    const ssize_t size = pread(walker->descriptor, pages, bytes, (off_t)(number * walker->page_bytes));
    if (size != (ssize_t)bytes) return size < 0 ? strerror(errno) : "it lies past the end of the file";
    walker->bytes_read += bytes;
    PageHead head;
    memcpy(&head, pages, sizeof head);
    if (head.number != number) return "it does not hold its own number";
    for (size_t i = 0; i * walker->page_bytes < bytes; i++)
        if (!mark_seen(walker, number + i)) return "it is used twice";
    return NULL;
}

typedef struct {
    NodeHead head;
    Bytes key, value;
} Node;

/* False if it does not lie within the page. */
static bool read_node(Bytes page, size_t index, bool is_leaf, Node *node)
{
    uint16_t offset;
    memcpy(&offset, page.data + sizeof(PageHead) + index * sizeof offset, sizeof offset);
    Reader reader = reader_over(page);
    reader_take(&reader, offset);
    reader_copy(&reader, &node->head, sizeof node->head);
    node->key = (Bytes){reader_take(&reader, node->head.key_size), node->head.key_size};
    node->value.size = !is_leaf ? 0 : node->head.flags & NODE_IS_LARGE ? sizeof(uint64_t) : node->head.size;
    node->value.data = reader_take(&reader, node->value.size);
    return !reader.failed && offset % 2 == 0;
}

static const char *read_large_value(Walker *walker, Node *node)
{
    Reader pointer = reader_over(node->value);
    const size_t bytes = sizeof(PageHead) + node->head.size;
    if (bytes / walker->page_bytes > walker->file_pages) return "a value is longer than the file";
    uint8_t *pages = buffer_reserve(&walker->large_value, bytes);
    const char *fault = read_pages(walker, reader_u64(&pointer), bytes, pages);
    if (fault) return fault;
    PageHead head;
    memcpy(&head, pages, sizeof head);
    const uint64_t page_count = head.offsets_end | (uint64_t)head.nodes_start << 16;
    if (head.kind != KIND_LARGE_VALUE || page_count * walker->page_bytes < bytes || page_count > walker->file_pages)
        return "a large value's header is wrong";
    node->value = (Bytes){pages + sizeof head, node->head.size};
    return NULL;
}

/* A count, and then that many numbers. */
static const char *take_free_pages(Walker *walker, Bytes value)
{
    Reader reader = reader_over(value);
    for (uint64_t left = reader_u64(&reader); left && !reader.failed; left--) {
        const uint64_t number = reader_u64(&reader);
        const bool is_past_the_end = number >= walker->file_pages && number <= walker->header.last_page;
        walker->free_past_the_end += is_past_the_end;
        if (number > walker->header.last_page || (!is_past_the_end && !mark_seen(walker, number)))
            return "it lists a page that is not free";
    }
    return reader.failed ? "a list is cut short" : NULL;
}

static const char *take_table(Walker *walker, const Node *node)
{
    if (node->value.size != sizeof(Tree)) return "a table's record has the wrong size";
    for (Table table = 0; table < TABLE_COUNT; table++)
        if (bytes_compare(node->key,
                          (Bytes){(const uint8_t *)table_schemas[table].name, strlen(table_schemas[table].name)}) == 0)
            memcpy(&walker->tables[table], node->value.data, sizeof(Tree));
    return NULL;
}

static Status take_row(Walker *walker, uint64_t page, Node *node)
{
    const char *fault = node->head.flags & NODE_IS_LARGE ? read_large_value(walker, node) : NULL;
    walker->entries++;
    if (!fault && walker->tree == TREE_FREE_LIST) fault = take_free_pages(walker, node->value);
    if (!fault && walker->tree == TREE_CATALOGUE) fault = take_table(walker, node);
    if (fault) return report_page(walker, page, fault);
    if (walker->tree >= TABLE_COUNT) return STATUS_OK;

    Bytes value;
    const PageWalk *walk = walker->walk;
    if (checksum_check((Table)walker->tree, node->key, node->value, &value) != STATUS_OK)
        return report(walker, FAULT_IN_VALUE);
    if (walker->tree == TABLE_META) walker->format = GREATER(walker->format, row_format(TABLE_META, node->key, value));
    return walk->on_row ? walk->on_row(walk->context, (Table)walker->tree, node->key, value) : STATUS_OK;
}

/* The keys that a page may hold: from `least`, up to but not including `end`. An empty one is no limit. */
typedef struct {
    Bytes least, end;
} KeyRange;

/* The free list's keys are numbers, lowest byte first. */
static bool comes_before(const Walker *walker, Bytes a, Bytes b)
{
    if (walker->tree != TREE_FREE_LIST) return bytes_compare(a, b) < 0;
    Reader left = reader_over(a), right = reader_over(b);
    return reader_u64(&left) < reader_u64(&right);
}

/* Reads the nodes that can be read, as many as `count` says. */
static const char *read_nodes(const Walker *walker, Bytes page, KeyRange range, Node *nodes, size_t *count)
{
    PageHead head;
    memcpy(&head, page.data, sizeof head);
    const bool is_leaf = head.kind & KIND_LEAF;
    const size_t listed = (LESSER(GREATER((size_t)head.offsets_end, sizeof head), page.size) - sizeof head) / 2;
    const unsigned flags = walker->tree == TREE_CATALOGUE ? NODE_IS_TABLE : NODE_IS_LARGE;
    const char *fault = NULL;
    size_t filled = 0;
    *count = 0;
    for (size_t i = 0; i < listed; i++) {
        Node *node = &nodes[*count];
        if (!read_node(page, i, is_leaf, node)) {
            fault = "an entry lies outside it";
            continue;
        }
        ++*count;
        filled += (sizeof node->head + node->key.size + node->value.size + 1) & ~(size_t)1;
        if (is_leaf && node->head.flags & ~flags) fault = "an entry has unknown flags";
        if (!is_leaf && i == 0) continue; /* a branch's first key stands for its least */
        const bool follows_another = *count > (is_leaf ? 1 : 2);
        if ((follows_another && !comes_before(walker, node[-1].key, node->key)) ||
            (range.least.size && comes_before(walker, node->key, range.least)) ||
            (range.end.size && !comes_before(walker, node->key, range.end)))
            fault = "its keys are out of order";
    }
    if ((head.kind != KIND_LEAF && head.kind != KIND_BRANCH) || *count == 0 || head.offsets_end % 2 ||
        head.offsets_end > head.nodes_start || head.nodes_start + filled != page.size)
        return "its header does not fit its entries";
    return fault;
}

static Status walk_page(Walker *walker, uint64_t number, KeyRange range, int depth);

static Status walk_children(Walker *walker, const Node *nodes, size_t count, KeyRange range, int depth)
{
    PageWalk *walk = walker->walk;
    for (size_t i = 0; i < count && !walker->has_paused; i++) {
        const KeyRange part = {i ? nodes[i].key : range.least, i + 1 < count ? nodes[i + 1].key : range.end};
        const bool may_pause = walk->bytes_max && walker->tree < TABLE_COUNT;
        const Bytes from = key_bytes(&walk->place.key);
        if (may_pause && part.end.size && !comes_before(walker, from, part.end)) continue;
        walker->has_paused =
            may_pause && walker->bytes_read > walk->bytes_max && comes_before(walker, from, part.least);
        if (walker->has_paused)
            walk->place.key = key_from_bytes(part.least);
        else
            TRY(walk_page(walker, nodes[i].head.size | (uint64_t)nodes[i].head.flags << 32, part, depth + 1));
    }
    return STATUS_OK;
}

static Status walk_nodes(Walker *walker, uint64_t number, KeyRange range, int depth, uint8_t *page, Node *nodes)
{
    const char *fault = depth < DEPTH_MAX ? read_pages(walker, number, walker->page_bytes, page) : "it lies too deep";
    if (fault) return report_page(walker, number, fault);
    size_t count;
    fault = read_nodes(walker, (Bytes){page, walker->page_bytes}, range, nodes, &count);
    if (fault) TRY(report_page(walker, number, fault));
    const bool is_leaf = page[offsetof(PageHead, kind)] & KIND_LEAF;
    walker->walk->damaged_pages_above += fault != NULL;
    Status status = is_leaf ? STATUS_OK : walk_children(walker, nodes, count, range, depth);
    for (size_t i = 0; is_leaf && i < count && status == STATUS_OK; i++) status = take_row(walker, number, &nodes[i]);
    walker->walk->damaged_pages_above -= fault != NULL;
    return status;
}

static Status walk_page(Walker *walker, uint64_t number, KeyRange range, int depth)
{
    uint8_t *page = memory_alloc(walker->page_bytes);
    Node *nodes = memory_alloc(walker->page_bytes / 2 * sizeof *nodes);
    const Status status = walk_nodes(walker, number, range, depth, page, nodes);
    free(nodes);
    free(page);
    return status;
}

static Status walk_tree(Walker *walker, int which, const Tree *tree, bool is_whole)
{
    const uint64_t faults = walker->faults;
    walker->tree = which;
    walker->entries = walker->shared_page = 0;
    if (tree->root != NO_PAGE) TRY(walk_page(walker, tree->root, (KeyRange){0}, 0));
    if (walker->shared_page) TRY(report_page(walker, walker->shared_page, "it is used twice"));
    const bool has_totals = is_whole && !walker->has_paused && walker->faults == faults;
    const uint64_t most_pages = GREATER(tree->large_pages, GREATER(tree->branch_pages, tree->leaf_pages));
    if (tree->flags & ~(which == TREE_FREE_LIST ? FREE_LIST_FLAGS : 0) || most_pages > walker->header.last_page)
        status_explain("the record of the table %s is damaged", tree_name(which));
    else if (has_totals && walker->entries != tree->entries)
        status_explain("the table %s is damaged: it should have %" PRIu64 " values, and %" PRIu64 " were found",
                       tree_name(which), tree->entries, walker->entries);
    else
        return STATUS_OK;
    return report(walker, FAULT_IN_STRUCTURE);
}

static bool header_is_sound(const Header *header, uint64_t number)
{
    const uint32_t bytes = header->free_list.page_bytes;
    return header->magic == MAGIC && header->version == 1 && header->head.number == number &&
           header->head.kind == KIND_HEADER && bytes >= PAGE_BYTES_LEAST && bytes <= PAGE_BYTES_MOST &&
           !(bytes & (bytes - 1));
}

/* Read until it stays the same, as the writer may be at it. */
static void read_header(int descriptor, size_t offset, Header *header)
{
    Header again = {0};
    do {
        *header = again;
        if (pread(descriptor, &again, sizeof again, (off_t)offset) != sizeof again) again = (Header){0};
    } while (memcmp(header, &again, sizeof again) != 0);
}

static Status begin(Walker *walker)
{
    Header headers[2];
    read_header(walker->descriptor, 0, &headers[0]);
    for (walker->page_bytes = PAGE_BYTES_LEAST; walker->page_bytes <= PAGE_BYTES_MOST; walker->page_bytes *= 2) {
        read_header(walker->descriptor, walker->page_bytes, &headers[1]);
        if (header_is_sound(&headers[1], 1)) break;
    }
    const bool sound[2] = {header_is_sound(&headers[0], 0), header_is_sound(&headers[1], 1)};
    if (!sound[0] && !sound[1]) return FAIL(STATUS_DAMAGED, "it is damaged, or no database: it has no header");
    if (!sound[1]) walker->page_bytes = headers[0].free_list.page_bytes;
    const int newer = !sound[0] || (sound[1] && headers[1].transaction > headers[0].transaction);
    walker->header = headers[walker->walk->takes_former && sound[!newer] ? !newer : newer];

    struct stat file;
    if (fstat(walker->descriptor, &file) != 0) return FAIL(STATUS_INTERNAL, "%s", strerror(errno));
    walker->file_pages = (uint64_t)file.st_size / walker->page_bytes;
    walker->owners = memory_zeroed(walker->file_pages + 1, 1);
    Header first;
    read_header(walker->descriptor, 0, &first);
    const bool in_turn = headers[newer].transaction == headers[!newer].transaction + 1 &&
                         headers[newer].transaction % 2 == (uint64_t)newer;
    const bool has_moved_on = first.transaction != headers[0].transaction;
    if (sound[0] && sound[1] && (in_turn || has_moved_on) && headers[0].free_list.page_bytes == walker->page_bytes &&
        headers[1].free_list.page_bytes == walker->page_bytes)
        return STATUS_OK;
    status_explain("one of its two headers is damaged");
    return report(walker, FAULT_IN_STRUCTURE);
}

static Status walk_all(Walker *walker)
{
    WalkPlace *place = &walker->walk->place;
    TRY(begin(walker));
    TRY(walk_tree(walker, TREE_CATALOGUE, &walker->header.catalogue, true));
    for (; place->table < TABLE_COUNT; place->table++, place->key.size = 0) {
        const Tree *tree = &walker->tables[place->table];
        if (tree->root) TRY(walk_tree(walker, (int)place->table, tree, place->key.size == 0));
        if (walker->has_paused) return STATUS_OK;
        if (!tree->root && table_schemas[place->table].format <= GREATER(walker->format, FORMAT_FIRST)) {
            status_explain("it is damaged: it lacks the table %s", table_schemas[place->table].name);
            TRY(report(walker, FAULT_IN_STRUCTURE));
        }
        if (walker->walk->takes_one_table) return STATUS_OK;
    }
    *place = (WalkPlace){0};
    return walk_tree(walker, TREE_FREE_LIST, &walker->header.free_list, true);
}

static Status end(Walker *walker, Status status)
{
    free(walker->owners);
    buffer_free(&walker->large_value);
    return status;
}

Status pages_walk(int descriptor, PageWalk *walk)
{
    Walker walker = {.walk = walk, .descriptor = descriptor};
    return end(&walker, walk_all(&walker));
}

/* A sound file can end before its last page: LMDB never writes one that a transaction both took and freed. */
static Status check_ends(Walker *walker)
{
    TRY(begin(walker));
    const uint64_t pages = walker->header.last_page + 1;
    if (walker->file_pages >= pages) return STATUS_OK;
    if (walk_tree(walker, TREE_FREE_LIST, &walker->header.free_list, true) == STATUS_OK &&
        walker->free_past_the_end == pages - walker->file_pages)
        return STATUS_OK;
    return FAIL(STATUS_DAMAGED, "it is truncated: it has %" PRIu64 " pages of %" PRIu64, walker->file_pages, pages);
}

Status pages_check_ends(int descriptor)
{
    Walker walker = {.walk = &(PageWalk){0}, .descriptor = descriptor};
    return end(&walker, check_ends(&walker));
}
