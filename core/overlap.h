/* Whether views share a byte. The answer is exact: interleaved views are disjoint. */
#ifndef OC_CORE_OVERLAP_H
#define OC_CORE_OVERLAP_H

#include "core/view.h"

typedef enum {
    OC_DISJOINT,
    OC_OVERLAPPING,
    OC_UNDECIDED, /* The problem is NP-hard, and the search ran out of steps. */
} oc_overlap;

oc_overlap oc_overlap_between(const oc_view *a, const oc_view *b);
oc_overlap oc_overlap_within(const oc_view *view);

/* Whether they have the same elements in the same places. */
bool oc_view_identical(const oc_view *a, const oc_view *b);

#endif
