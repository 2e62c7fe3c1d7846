#include "analyse/roots.h"

Root *roots_add(IrContext *ir, Roots *roots, Root root)
{
    if (!root.base)
        root.base = ir_scalar(ir, IR_PTR, root.name);
    Root *added = arena_copy(&ir->arena, &root, sizeof root);
    VEC_PUSH(&ir->arena, &roots->list, added);
    map_put(&ir->arena, &roots->by_base, root.base, added);
    return added;
}

Root *roots_find(const Roots *roots, const IrExpr *base)
{
    return base->op == IR_READ ? map_get(&roots->by_base, base->var) : NULL;
}

bool root_is_on_host(const Root *root)
{
    return root && !(root->capture && root->capture->is_device_pointer);
}
