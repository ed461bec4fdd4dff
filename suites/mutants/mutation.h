/* One call on its way through a mutant, and the means to spoil it. */
#ifndef SUITES_MUTATION_H
#define SUITES_MUTATION_H

#include "core/arguments.h"
#include "core/binding.h"
#include "core/bits.h"
#include "harness/base/base.h"
#include "suites/mutants/mutant.h"

/* The positions of the arguments. */
enum {
    X = 0,
    Y = 1,
    AXIS = 1,
    INDEX = 2,
    VALUE = 3,
    SOURCE = 3,
    FUNCTION = 1,
    MOST_ARGUMENTS = 6,
};

typedef struct {
    DLTensor tensor;
    int64_t shape[OC_MAX_RANK], strides[OC_MAX_RANK];
} own_tensor;

struct mutation {
    oc_port_call call; /* What the backend is given. First, so that output() can find the rest. */
    oc_port_call *original;
    oc_context *context;
    const mutant *mutant;
    int64_t n;
    const oc_signature *signature;
    oc_form form;
    unsigned path;
    const oc_dtype *dtype; /* Of x. NULL if x is no valid tensor. */

    /* Copies, which a fault may edit. in[i] is NULL unless argument i is a tensor. */
    oc_port_argument arguments[MOST_ARGUMENTS];
    DLTensor *in[MOST_ARGUMENTS], *operand;
    DLTensor *x, *y, *mask, *dout; /* y is the other data of an elementwise call. */
    oc_port_argument *other;       /* What is paired with x or stored in it: y, value or src. */

    /* Optional: sees, and may edit, each result before the backend writes it. In place, that is x.
     */
    void (*on_result)(mutation *m, int position, DLTensor *result);
    DLTensor *results[2];
    void *notes; /* The fault's own. */

    const oc_port_argument *pointers[MOST_ARGUMENTS];
    own_tensor storage[MOST_ARGUMENTS + 2];
    void *scratch[16];
    int scratch_count;
};

/* One element of the first result, with the inputs that line up with it. */
struct site {
    const mutation *call;
    const oc_dtype *dtype; /* The result's. */
    uint64_t sign;
    int64_t n, position, count;
    uint64_t x, y, dout, before, right;
    bool filled; /* By index_fill, or under a true mask. */
};

void mutation_start(mutation *m, oc_port_call *call, oc_context *context, const mutant *chosen,
                    int operand);
void mutation_release(mutation *m);

/* Makes the call, with the arguments as they now are. */
oc_port_result correct(mutation *m);

/* Makes the call, then passes the first result through the mutant's element function. */
oc_port_result rewrite(mutation *m);

/* Zeroed, and freed with the mutation. */
void *scratch(mutation *m, int64_t count, size_t size);

int64_t count_of(const DLTensor *t);
bool is_dense(const DLTensor *t);
void make_dense(DLTensor *t);

/* The element at a row-major position. */
char *address_of(const DLTensor *t, int64_t position);
uint64_t load(const DLTensor *t, int64_t position);
void store(const DLTensor *t, int64_t position, uint64_t bits);
int64_t load_integer(const DLTensor *t, int64_t position);

/* Points the tensor at a dense copy of its elements, which a fault may then change. */
void detach(mutation *m, DLTensor *t);

/* Converts the tensor, by value, to a dense one of another dtype. */
void cast(mutation *m, DLTensor *t, const oc_dtype *dtype);

double to_double(const oc_dtype *dtype, uint64_t bits);
uint64_t from_double(const oc_dtype *dtype, double value);

/* A bool, int or float argument. */
double number_of(const oc_port_argument *a);
void set_float(oc_port_argument *a, double value);

bool is_nan(const oc_dtype *dtype, uint64_t bits);
uint64_t flushed(const oc_dtype *dtype, uint64_t bits);
uint64_t quieted(const oc_dtype *dtype, uint64_t bits);

/* The axis, counted from the front; -1 unless x, the axis and the index are well formed. */
int axis_of(const mutation *m);

/* Makes the call, once each element of each tensor of x's dtype has passed through the function. */
oc_port_result with_inputs(mutation *m, uint64_t (*change)(const mutation *m, uint64_t bits));

/* Faults that several tables use. */
uint64_t stale(const site *s);
uint64_t keep_x(const site *s);
uint64_t lose_minus_zero(const site *s);
uint64_t through_double(const site *s);
uint64_t blend_by_arithmetic(const site *s);
uint64_t flush_result(const site *s);
uint64_t quiet_result(const site *s);
uint64_t unwritten_tail(const site *s);
oc_port_result cast_operand(mutation *m);
oc_port_result refuse(mutation *m);
oc_port_result crash(mutation *m);
oc_port_result hide_refusal(mutation *m);
oc_port_result drop_nans(mutation *m);
oc_port_result drop_infinities(mutation *m);
oc_port_result flush_inputs(mutation *m);
oc_port_result run_another(mutation *m);
oc_port_result ignore_strides(mutation *m);

#endif
