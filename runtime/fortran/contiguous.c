// The entry points that let host code pass an array to a contiguous dummy, or take a result, without a copy.
#include "runtime/fortran/operands.h"

typedef struct Place {
    char *address;
    int64_t extents[WF_MAX_RANK];
} Place;

int32_t wf1_is_dense(const WfDescriptor *argument,
                     char *const *address) __asm__("__warpfort_host_1_MOD_warpfort_is_dense");

int32_t wf1_is_dense(const WfDescriptor *argument, char *const *address)
{
    if (!argument || !argument->base)
        return true;
    WfView view;
    wf_view_of_argument(&view, argument);
    int64_t stride = view.element_bytes;
    for (int i = 0; i < view.rank; stride *= view.dimensions[i++].extent)
        if (view.dimensions[i].extent != 1 && view.dimensions[i].stride != stride)
            return false;
    return argument->span == view.element_bytes && (!address || *address == view.base);
}

int32_t wf1_is_mapped(const WfDescriptor *argument) __asm__("__warpfort_host_1_MOD_warpfort_is_mapped");

int32_t wf1_is_mapped(const WfDescriptor *argument)
{
    return wf_device_is_started(WF_CURRENT_DEVICE) && !wf_has_one_memory(wf_current_device()) &&
           wf_is_present(wf_current_device(), argument->base, 0);
}

WF_ENTRY(find_place, const WfDescriptor *argument, Place *place)
{
    WfView view = {0};
    if (argument)
        wf_view_of_argument(&view, argument);
    *place = (Place){.address = view.base};
    for (int i = 0; i < view.rank; i++)
        place->extents[i] = view.dimensions[i].extent;
}
