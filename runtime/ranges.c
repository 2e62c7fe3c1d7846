#include "runtime/ranges.h"

// A hash of the key, which balances the tree as a random priority would.
static uint64_t priority(const RangeNode *node)
{
    uint64_t bits = (uintptr_t)node->range.begin * 0x9e3779b97f4a7c15U;
    return (bits ^ bits >> 32) * 0xd6e8feb86659fd93U;
}

static RangeNode **link_towards(RangeNode *parent, const RangeNode *node)
{
    return node->range.begin < parent->range.begin ? &parent->below : &parent->above;
}

void wf_tree_insert(RangeTree *tree, RangeNode *node)
{
    RangeNode **link = &tree->root;
    while (*link && priority(*link) > priority(node))
        link = link_towards(*link, node);

    // Split what hung there into the node's two subtrees.
    RangeNode *rest = *link, **below = &node->below, **above = &node->above;
    while (rest) {
        if (rest->range.begin < node->range.begin) {
            *below = rest;
            below = &rest->above;
            rest = rest->above;
        } else {
            *above = rest;
            above = &rest->below;
            rest = rest->below;
        }
    }
    *below = *above = NULL;
    *link = node;
}

void wf_tree_remove(RangeTree *tree, RangeNode *node)
{
    RangeNode **link = &tree->root;
    while (*link != node)
        link = link_towards(*link, node);

    // Join its two subtrees in its place.
    RangeNode *below = node->below, *above = node->above;
    while (below && above) {
        if (priority(below) > priority(above)) {
            *link = below;
            link = &below->above;
            below = below->above;
        } else {
            *link = above;
            link = &above->below;
            above = above->below;
        }
    }
    *link = below ? below : above;
}
