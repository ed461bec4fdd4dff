/* where and masked_fill. What is not chosen has no effect, whatever it holds. */
#include "reference/reference.h"

enum {
    WHERE_CONDITION,
    WHERE_X,
    WHERE_Y,
};

/* where.select */
static uint64_t chosen(const oc_elements *e)
{
    return e->operands[e->operands[WHERE_CONDITION] ? WHERE_X : WHERE_Y];
}

/* where.grad */
static uint64_t dout_where_true(const oc_elements *e)
{
    return e->operands[WHERE_CONDITION] ? e->dout : 0;
}

static uint64_t dout_where_false(const oc_elements *e)
{
    return e->operands[WHERE_CONDITION] ? 0 : e->dout;
}

const oc_reference_operation oc_reference_where = {chosen,
                                                   .terms = {dout_where_true, dout_where_false}};

enum {
    FILL_X,
    FILL_MASK,
    FILL_VALUE,
};

/* masked_fill.select */
static uint64_t filled(const oc_elements *e)
{
    return e->operands[e->operands[FILL_MASK] ? FILL_VALUE : FILL_X];
}

/* masked_fill.grad */
static uint64_t dout_outside_mask(const oc_elements *e)
{
    return e->operands[FILL_MASK] ? 0 : e->dout;
}

static uint64_t dout_under_mask(const oc_elements *e)
{
    return e->operands[FILL_MASK] ? e->dout : 0;
}

const oc_reference_operation oc_reference_masked_fill = {
    filled, .terms = {dout_outside_mask, dout_under_mask}};
