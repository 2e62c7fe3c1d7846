#include "resolve/storage.h"

#include "resolve/build.h"

// A variable's address, as a distance from that of another; the leader of a group has no anchor.
typedef struct Member {
    Symbol *symbol;
    struct Member *anchor;
    int64_t distance;
    int64_t lowest; // of a leader: the least distance in its group
    Name common, linker_name;
    StorageBlock *block;
} Member;

typedef struct Layout {
    Resolver *resolver;
    Map by_symbol;
    VEC(Member *) members;
} Layout;

static Member *member_of(Layout *layout, Symbol *symbol)
{
    Arena *arena = layout->resolver->arena;
    Member *member = map_get(&layout->by_symbol, symbol);
    if (member)
        return member;
    const int64_t bytes = symbol_bytes(symbol_complete(symbol));
    if (bytes < 0 || bytes >= HUGE_SIZE)
        resolve_fail(layout->resolver, symbol->where, "'%s' shares storage but has no constant size", symbol->name);
    member = ARENA_NEW(arena, Member);
    member->symbol = symbol;
    map_put(arena, &layout->by_symbol, symbol, member);
    VEC_PUSH(arena, &layout->members, member);
    return member;
}

// Leaves `distance` counted from the leader.
static Member *find_leader(Member *member)
{
    Member *leader = member;
    int64_t distance = 0;
    for (; leader->anchor; leader = leader->anchor)
        distance += leader->distance;
    while (member != leader) {
        Member *next = member->anchor;
        const int64_t step = member->distance;
        member->anchor = leader;
        member->distance = distance;
        distance -= step;
        member = next;
    }
    return leader;
}

// Puts `member` at `distance` bytes from `anchor`.
static void tie(Layout *layout, Member *anchor, Member *member, int64_t distance)
{
    Member *leader = find_leader(anchor), *other = find_leader(member);
    distance += anchor->distance - member->distance;
    if (leader == other ? distance != 0 : leader->common && other->common)
        resolve_fail(layout->resolver, member->symbol->where, "the equivalences of '%s' contradict each other",
                     member->symbol->name);
    if (distance >= HUGE_SIZE || distance <= -HUGE_SIZE)
        resolve_fail(layout->resolver, member->symbol->where, "the storage of '%s' is too large", member->symbol->name);
    if (leader == other)
        return;
    other->anchor = leader;
    other->distance = distance;
    if (other->common) {
        leader->common = other->common;
        leader->linker_name = other->linker_name;
    }
}

static int64_t alignment_of(const Symbol *symbol)
{
    return symbol->is_pointer ? (int64_t)sizeof(void *) : type_alignment(symbol->type);
}

static void add_common(Layout *layout, const Common *common)
{
    Member *first = member_of(layout, common->members.items[0]);
    int64_t offset = 0;
    VEC_EACH (symbol, &common->members) {
        Member *member = member_of(layout, *symbol);
        // gfortran pads such a member once more for each variable that it shares storage with.
        if ((*symbol)->is_equivalenced && offset % alignment_of(*symbol))
            resolve_fail(layout->resolver, (*symbol)->where,
                         "'%s' is equivalenced and needs padding in its common block, which is not supported",
                         (*symbol)->name);
        offset = size_aligned(offset, alignment_of(*symbol));
        tie(layout, first, member, offset);
        offset += symbol_bytes(*symbol);
    }
    const char *plain = *common->name ? arena_format(layout->resolver->arena, "%s_", common->name) : "__BLNK__";
    first->common = common->name;
    first->linker_name = common->label ? common->label : name_of(plain);
}

static int64_t start_of(Layout *layout, const Term *object)
{
    OffsetVec offsets = {0};
    if (object->kind == TERM_DESIGNATOR && !object->designator.refs.count)
        return 0;
    if (object->kind != TERM_DESIGNATOR || !designator_offsets(layout->resolver, object, &offsets) || !offsets.count)
        resolve_fail(layout->resolver, object->where, "an equivalence needs constant subscripts within the bounds");
    return offsets.items[0];
}

static void add_equivalence(Layout *layout, const Equivalence *equivalence)
{
    Member *first = NULL;
    int64_t first_start = 0;
    VEC_EACH (object, &equivalence->objects) {
        const int64_t start = start_of(layout, *object);
        Member *member = member_of(layout, (*object)->designator.symbol);
        if (!first) {
            first = member;
            first_start = start;
        }
        tie(layout, first, member, first_start - start);
    }
}

// A group is named after its common block, or else after its first set.
static void name_group(Layout *layout, const Equivalence *equivalence)
{
    VEC_EACH (object, &equivalence->objects) {
        Member *leader = find_leader(member_of(layout, (*object)->designator.symbol));
        if (!leader->linker_name)
            leader->linker_name = equivalence->linker_name;
    }
}

static void add_to_block(Arena *arena, Member *member)
{
    Member *leader = find_leader(member);
    if (!leader->block) {
        leader->block = ARENA_NEW(arena, StorageBlock);
        *leader->block = (StorageBlock){.name = leader->common, .linker_name = leader->linker_name, .alignment = 1};
    }
    StorageBlock *block = leader->block;
    Symbol *symbol = member->symbol;
    const int64_t offset = member->distance - leader->lowest, end = offset + symbol_bytes(symbol);
    if (alignment_of(symbol) > block->alignment)
        block->alignment = alignment_of(symbol);
    block->bytes = size_aligned(end > block->bytes ? end : block->bytes, block->alignment);
    VEC_PUSH(arena, &block->members, symbol);
    symbol->source->placement = (Placement){block, offset};
}

static void lay_out(void *context)
{
    Storage *storage = context;
    Layout layout = {.resolver = storage->resolver};
    storage->commons.count = storage->equivalences.count = 0;
    storage->read(storage);
    VEC_EACH (common, &storage->commons)
        if (common->members.count)
            add_common(&layout, common);
    VEC_EACH (equivalence, &storage->equivalences)
        add_equivalence(&layout, equivalence);
    VEC_EACH (equivalence, &storage->equivalences)
        name_group(&layout, equivalence);

    VEC_EACH (member, &layout.members) {
        Member *leader = find_leader(*member);
        leader->symbol->is_saved |= (*member)->symbol->is_saved;
        if ((*member)->distance < leader->lowest)
            leader->lowest = (*member)->distance;
    }
    VEC_EACH (member, &layout.members) {
        add_to_block(storage->resolver->arena, *member);
        (*member)->symbol->is_saved = find_leader(*member)->symbol->is_saved;
    }
}

void storage_lay_out(Storage *storage)
{
    once_run(storage->resolver, &storage->layout, "equivalence", (Location){0}, lay_out, storage);
}
