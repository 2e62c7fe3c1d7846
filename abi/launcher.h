// abi/launcher.h: the arithmetic that generated launchers share. The runtime does not include it.
#pragma once
#include "abi/launch.h"

#define WF_HELPER static inline __attribute__((unused))
// For those with loops, whose copies in each launcher would take the C compiler long.
#define WF_ONE_COPY static __attribute__((unused, noinline))

// A launcher is long and runs once a launch, so optimising it as its CPU kernels are would cost far more than it saves.
#define WF_LAUNCHER(level) __attribute__((optimize(#level, "fp-contract=off", "no-strict-aliasing")))

#ifdef WF_EMULATOR_LINKED
#define WF_DECLARE_EMULATED(name) void name(const void *arguments);
#define WF_EMULATED(name) name
#else
#define WF_DECLARE_EMULATED(name)
#define WF_EMULATED(name) 0
#endif

#define WF_ANYWHERE ((WfRange){0, WF_OPEN_END})

#define WF_PEEK(Type, address, within)                          \
    __extension__({                                             \
        Type peeked;                                            \
        wf_peek(call, &peeked, address, sizeof peeked, within); \
        peeked;                                                 \
    })

// The dynamic type of the polymorphic descriptor at `address`, which wf_peek_descriptor read into `peeked`.
WF_HELPER const WfType *wf_peeked_type(const WfDescriptor *peeked, const char *address, int64_t descriptor_bytes)
{
    return peeked->element_bytes ? *(const WfType *const *)(address + descriptor_bytes) : 0;
}

WF_HELPER int64_t wf_blocks_for(int64_t count, int64_t each)
{
    return (count + each - 1) / each;
}

// Captured scalars --------------------------------------------------------------------------------------------------

WF_HELPER void wf_get_scalar(WfCall *call, void *value, const WfView *view, int64_t bytes, int is_on_device)
{
    if (view->base && is_on_device)
        wf_peek(call, value, view->base, bytes, WF_ANYWHERE);
    else if (view->base)
        __builtin_memcpy(value, view->base, (uint64_t)bytes);
}

// A value that did not change is not stored: the variable may be a constant that the caller passed.
WF_HELPER void wf_put_scalar(WfCall *call, const void *value, const WfView *view, int64_t bytes, int is_on_device)
{
    if (view->base && is_on_device)
        wf_poke(call, view->base, value, bytes);
    else if (view->base && __builtin_memcmp(view->base, value, (uint64_t)bytes) != 0)
        __builtin_memcpy(view->base, value, (uint64_t)bytes);
}

// Memory ------------------------------------------------------------------------------------------------------------

// The longest step that meets every element, which may be a component of a larger one.
WF_ONE_COPY int64_t wf_view_step(const WfView *view)
{
    int64_t step = 0;
    for (int32_t axis = 0; axis < view->rank; axis++) {
        for (int64_t other = view->dimensions[axis].stride, rest; other; step = other, other = rest)
            rest = step % other;
    }
    return step ? step : view->element_bytes;
}

// The part of `range` from offset `first` up to offset `end` of `base`.
WF_HELPER WfRange wf_touched(WfRange range, char *base, int64_t first, int64_t end)
{
    if (!base || end <= first)
        return (WfRange){range.begin, range.begin};
    return (WfRange){first > range.begin - base ? base + first : range.begin,
                     end < range.end - base ? base + end : range.end};
}

// Whether none of the first `written` ranges overlaps another. One whose end is unknown counts as its first byte.
WF_ONE_COPY int wf_are_separate(WfRange *ranges, int written, int count)
{
    for (int i = 0; i < count; i++)
        if (ranges[i].end == WF_OPEN_END)
            ranges[i].end = ranges[i].begin + 1;
    for (int i = 0; i < written; i++)
        for (int j = i + 1; j < count; j++)
            if (ranges[i].begin < ranges[j].end && ranges[j].begin < ranges[i].end)
                return 0;
    return 1;
}

// As wf_use, which writes in its table, for one that several launches share.
WF_ONE_COPY void wf_use_copies(WfCall *call, WfUse *copies, const WfUse *uses, int32_t count)
{
    __builtin_memcpy(copies, uses, (uint64_t)count * sizeof *uses);
    wf_use(call, copies, count);
}

// Ends the life of an array that lives across kernels, if it has begun.
WF_HELPER void wf_drop_array(WfCall *call, WfUse *array)
{
    if (!array->base)
        return;
    wf_release(call, array, 1);
    wf_unreserve(call, array->base, array->element_bytes);
}

WF_HELPER char *wf_renew_array(WfCall *call, WfUse *array, int64_t bytes, const char *name)
{
    wf_drop_array(call, array);
    bytes = bytes > 0 ? bytes : 1;
    char *base = wf_reserve(call, bytes, name);
    const WfRange range = {base, base + bytes};
    *array = (WfUse){.name = name,
                     .base = base,
                     .range = range,
                     .touched = range,
                     .access = WF_READS | WF_WRITES | WF_TEMPORARY,
                     .element_bytes = bytes};
    wf_use(call, array, 1);
    return base;
}

// A fact of the plans that need at least so much scratch.
#define wf_has_room_i64(bytes) ((bytes) <= wf_scratch_budget(call) / 2)

// How many of a block's threads can have `bytes` of scratch each at one time.
WF_HELPER int32_t wf_threads_with_room(WfCall *call, int32_t threads, int64_t bytes)
{
    while (threads > 1 && bytes > wf_scratch_budget(call) / threads)
        threads /= 2;
    return threads;
}

// Whether blocks with this much shared memory fit `wanted` to a multiprocessor, or `blocks` of them run at once.
WF_HELPER int wf_relay_pays(WfCall *call, int64_t bytes, int64_t blocks, int64_t wanted)
{
    enum { RESERVED_BYTES = 1024, MOST_ON_A_PROCESSOR = 3 };
    const WfProcessors processors = wf_processors(call);
    const int64_t fitting = processors.shared_bytes / (bytes + RESERVED_BYTES);
    const int64_t at_once = processors.count * (fitting < MOST_ON_A_PROCESSOR ? fitting : MOST_ON_A_PROCESSOR);
    return fitting >= wanted || (fitting && blocks <= at_once);
}
#define wf_relay_pays_i64(bytes, blocks, wanted) wf_relay_pays(call, bytes, blocks, wanted)

// Finds room for `count` parts, each with sizes[i] bytes for every block.
WF_ONE_COPY void wf_share_scratch(WfCall *call, char **starts, const int64_t *sizes, int count, int64_t blocks,
                                  const char *names)
{
    enum { ALIGNMENT = 256 };
    int64_t total = 0;
    for (int i = 0; i < count; i++)
        total += wf_blocks_for(sizes[i] * blocks, ALIGNMENT) * ALIGNMENT;
    char *next = wf_scratch(call, total, names);
    for (int i = 0; i < count; i++) {
        starts[i] = next;
        next += wf_blocks_for(sizes[i] * blocks, ALIGNMENT) * ALIGNMENT;
    }
}

// Geometry ----------------------------------------------------------------------------------------------------------

enum { WF_WARP = 32 };

// Lowers `limit` to the blocks that can run at once, and whose scratch fits.
WF_ONE_COPY int64_t wf_limit_blocks(WfCall *call, WfKernel *kernel, int32_t threads, int64_t limit,
                                    const int64_t *sizes, int count)
{
    int64_t most = wf_resident_blocks(call, kernel, threads), bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += sizes[i];
    if (bytes > 0 && most > wf_scratch_budget(call) / bytes)
        most = wf_scratch_budget(call) / bytes;
    return most < 1 ? 1 : most < limit ? most : limit;
}

// Lowers a limit on blocks to the gangs that the user asked for, if any.
WF_HELPER int64_t wf_fewer(int64_t limit, int64_t gangs)
{
    return gangs > 0 && gangs < limit ? gangs : limit;
}

// The threads that the user asked for at run time, in whole warps.
WF_HELPER int32_t wf_asked_threads(const WfCall *call, int32_t most)
{
    const int64_t asked = wf_fewer(most, call->vector_length);
    return (int32_t)(asked < WF_WARP ? WF_WARP : asked - asked % WF_WARP);
}

// A thread for each point if one block can have them all, since it then ends a reduction by itself.
WF_HELPER int32_t wf_threads_for_line(int64_t points, int32_t usual, int32_t most)
{
    return points <= most ? (int32_t)wf_blocks_for(points, WF_WARP) * WF_WARP : usual;
}

WF_HELPER WfGeometry wf_fit_blocks(int64_t count, int32_t threads, int64_t limit, int64_t shared_bytes)
{
    return (WfGeometry){
        {(uint32_t)(count < limit ? count : limit), 1, 1}, {(uint32_t)threads, 1, 1}, (uint32_t)shared_bytes};
}

// Covers extents[1] lines of extents[0] points. With a `limit` on blocks, each makes about as many turns as the others.
WF_HELPER WfGeometry wf_fit_line(const int64_t extents[3], int32_t threads, int32_t points, int64_t limit,
                                 int64_t gangs)
{
    int64_t blocks = wf_blocks_for(extents[0], (int64_t)threads * points);
    if (limit)
        blocks =
            gangs > 0 ? wf_fewer(blocks, wf_fewer(limit, gangs)) : wf_blocks_for(blocks, wf_blocks_for(blocks, limit));
    return (WfGeometry){{(uint32_t)blocks, (uint32_t)extents[1], 1}, {(uint32_t)threads, 1, 1}, 0};
}

// The least power of two that covers `count`, or `most`.
WF_HELPER uint32_t wf_threads_for(int64_t count, uint32_t most)
{
    uint32_t threads = 1;
    while (threads < most && threads < count)
        threads *= 2;
    return threads;
}

// Covers a box of points with blocks of `threads` threads, at most `row` of them along x if the box allows.
// With a `limit` on blocks, the kernel strides over the grid.
WF_ONE_COPY WfGeometry wf_fit_points(const int64_t extents[3], int32_t threads, int32_t row, int64_t limit)
{
    enum { BLOCK_MAX_Z = 64, GRID_MAX_Y_OR_Z = 65535 };
    const int divides_evenly = !(threads & (threads - 1));
    uint32_t x = divides_evenly ? wf_threads_for(extents[0], (uint32_t)wf_fewer(threads, row)) : (uint32_t)threads;
    while (divides_evenly && x > WF_WARP && wf_blocks_for(extents[0], x) * x > extents[0] + extents[0] / 8)
        x /= 2;
    const uint32_t y = wf_threads_for(extents[1], (uint32_t)threads / x), rest = (uint32_t)threads / (x * y);
    const uint32_t z = wf_threads_for(extents[2], rest < BLOCK_MAX_Z ? rest : BLOCK_MAX_Z);
    WfGeometry geometry = {{1, 1, 1}, {(uint32_t)threads / (y * z), y, z}, 0};
    // Whole rows stay together: the outer axes give way first, each to an equal number of turns for its blocks.
    for (int axis = 0; axis < 3; axis++) {
        int64_t blocks = wf_blocks_for(extents[axis], geometry.block[axis]);
        if (limit) {
            blocks =
                wf_blocks_for(blocks, wf_blocks_for(blocks, axis && limit > GRID_MAX_Y_OR_Z ? GRID_MAX_Y_OR_Z : limit));
            limit /= blocks;
        }
        geometry.grid[axis] = (uint32_t)blocks;
    }
    // Only a kernel with no loop on z is asked for more than fits in y, and it looks for the rest there.
    if (geometry.grid[1] > GRID_MAX_Y_OR_Z) {
        geometry.grid[2] = (uint32_t)wf_blocks_for(geometry.grid[1], GRID_MAX_Y_OR_Z);
        geometry.grid[1] = (uint32_t)wf_blocks_for(geometry.grid[1], geometry.grid[2]);
    }
    return geometry;
}

WF_HELPER int64_t wf_block_count(const WfGeometry *geometry)
{
    return (int64_t)geometry->grid[0] * geometry->grid[1] * geometry->grid[2];
}

// All modules share it.
__attribute__((weak)) _Thread_local int wf_ran_backwards;

// Whether a launch is to run backwards. Those whose blocks all run at once take no turn.
WF_HELPER int wf_turn_round(const WfGeometry *geometry)
{
    enum { FEWEST_BLOCKS = 2048 };
    return wf_block_count(geometry) >= FEWEST_BLOCKS && (wf_ran_backwards = !wf_ran_backwards);
}

// Reductions
// -----------------------------------------------------------------------------------------------------------

// Up to this many blocks, counting them as they end is quicker than a second kernel.
enum { WF_MAX_COUNTED_BLOCKS = 1024 };

WF_HELPER char *wf_counter_for(WfCall *call, int64_t blocks)
{
    return blocks > 1 && blocks <= WF_MAX_COUNTED_BLOCKS ? wf_counter(call) : 0;
}
