// runtime/views.h: the memory that views and gfortran's descriptors describe.
#pragma once
#include "runtime/ranges.h"

// The bytes of a view, as runs that repeat at rising addresses. With no gaps, `rank` is 0.
typedef struct Section {
    WfRange range;
    int64_t run_bytes;
    int32_t rank;
    struct {
        int64_t count, step;
    } repeats[WF_MAX_RANK];
} Section;

// `range` is the view's, and is not empty. An assumed-size view gives one run with an open end.
void wf_section_from_view(Section *section, const WfView *view, WfRange range);

// How much of a WfDescriptor exists.
static inline int64_t descriptor_bytes(int32_t rank)
{
    return rank ? offsetof(WfDescriptor, dimensions) + rank * sizeof((WfDescriptor *)0)->dimensions[0] : sizeof(char *);
}

// `element_bytes` may be 0 for an array, whose descriptor then gives it.
void wf_view_from_descriptor(WfView *view, const WfDescriptor *descriptor, int32_t rank, int64_t element_bytes);
// Of the host's polymorphic descriptor at `address`; null if it has no target.
const WfType *wf_dynamic_type(const void *address, int32_t rank);
// The size of an element of the host's descriptor at `address`, which a negative `element_bytes` only says how to find.
int64_t wf_element_bytes(const void *address, int32_t rank, int64_t element_bytes);
// A pointer that was never given a value holds anything, and a correct kernel does not follow it.
bool wf_is_host_memory(WfRange range);
WfRange wf_descriptor_range(const WfDescriptor *descriptor, int32_t rank, int64_t element_bytes);
