// runtime/ranges.h: ranges of addresses, and an ordered set of disjoint ones.
#pragma once
#include "abi/launch.h"

#include <stdbool.h>
#include <stddef.h>

static inline WfRange range_at(const void *begin, int64_t bytes)
{
    return (WfRange){(char *)begin, (char *)begin + bytes};
}

static inline int64_t range_bytes(WfRange range)
{
    return range.end - range.begin;
}

static inline bool range_is_empty(WfRange range)
{
    return range.begin >= range.end;
}

static inline bool range_is_open(WfRange range)
{
    return range.end == WF_OPEN_END;
}

static inline bool range_covers(WfRange outer, WfRange inner)
{
    return outer.begin <= inner.begin && inner.end <= outer.end;
}

static inline WfRange range_common(WfRange left, WfRange right)
{
    return (WfRange){left.begin > right.begin ? left.begin : right.begin, left.end < right.end ? left.end : right.end};
}

static inline bool range_overlaps(WfRange left, WfRange right)
{
    return !range_is_empty(range_common(left, right));
}

// The smallest range that holds both.
static inline WfRange range_hull(WfRange left, WfRange right)
{
    if (range_is_empty(left) || range_is_empty(right))
        return range_is_empty(left) ? right : left;
    return (WfRange){left.begin < right.begin ? left.begin : right.begin, left.end > right.end ? left.end : right.end};
}

// The first member of whatever a tree holds. Its range is not empty.
typedef struct RangeNode {
    WfRange range;
    struct RangeNode *below, *above;
} RangeNode;

// A treap, so each operation takes logarithmic time. It owns no memory, and starts as zeros.
typedef struct RangeTree {
    RangeNode *root;
} RangeTree;

void wf_tree_insert(RangeTree *tree, RangeNode *node);
void wf_tree_remove(RangeTree *tree, RangeNode *node);

// The lowest node that overlaps `range`, or null.
static inline void *tree_first(const RangeTree *tree, WfRange range)
{
    RangeNode *found = NULL;
    for (RangeNode *node = tree->root; node;) {
        if (node->range.end <= range.begin) {
            node = node->above;
        } else {
            found = node;
            node = node->range.begin <= range.begin ? NULL : node->below;
        }
    }
    return found && found->range.begin < range.end && !range_is_empty(range) ? found : NULL;
}

static inline void *tree_at(const RangeTree *tree, const void *address)
{
    return tree_first(tree, range_at(address, 1));
}

// The next node that overlaps `range`, or null.
static inline void *tree_next(const RangeTree *tree, const RangeNode *node, WfRange range)
{
    return node->range.end < range.end ? tree_first(tree, (WfRange){node->range.end, range.end}) : NULL;
}

#define EVERYWHERE ((WfRange){NULL, WF_OPEN_END})

// Visits the nodes that overlap `range`, in order. The body may remove the node that it is given.
#define TREE_EACH(Type, item, tree, range)                   \
    for (Type *item = tree_first(tree, range), *item##_next; \
         item && (item##_next = tree_next(tree, (const RangeNode *)item, range), true); item = item##_next)
