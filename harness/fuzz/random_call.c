#include "harness/fuzz/random_call.h"

#include "harness/conditions/conjunction.h"
#include "harness/conditions/space.h"

/* Most calls are small, because the reference takes its time over a large one. */
static int64_t draw_most_elements(choices *c)
{
    int64_t draw = choose_below(c, 1000);
    return draw < 600 ? 300 : draw < 975 ? 9000 : draw < 999 ? 140000 : 1200000;
}

/* A geometry's own lengths lie at the classes' bounds. This reaches those between. */
static void lengthen(drawn_call *d)
{
    geometry *g = &d->recipe.geometry;
    int64_t from_end = choose_below(d->choices, 6), unused = 1;
    int64_t *length =
        from_end > 0 && from_end <= smaller(g->rank, 3) ? &g->shape[g->rank - from_end] : &unused;
    *length += choose_below(d->choices, *length);
}

static void maybe_empty(drawn_call *d)
{
    geometry *g = &d->recipe.geometry;
    bool is_empty = one_in(d->choices, 30), selects_nothing = one_in(d->choices, 30);
    int64_t axis = choose_below(d->choices, is_empty ? larger(1, g->rank) : 1);
    if (is_empty && g->rank > 0)
        g->shape[axis] = 0;
    if (g->axis >= 0 && (selects_nothing || g->shape[g->axis] == 0))
        g->positions = g->index_length = g->repeats = 0;
}

static void forbid_for_port(const call_request *request, rule_list *forbidden)
{
    const vocabulary *v = request->vocabulary;
    *forbidden = v->infeasible;
    add_rules_from_level(forbidden, &v->relies, request->level + 1);
    if (request->barred_dtypes)
        add_rule(
            forbidden,
            (struct rule){.when = {1, {{condition_for(v, OF_DTYPE, -1), request->barred_dtypes}}}});
    /* The reference gives a sum, but not the bounds of a rounded one. */
    if (condition_for(v, OF_TERMS, -1) >= 0)
        add_rule(forbidden, (struct rule){.when = conjunction_parse(v, "sum.terms=rounded")});
    /* Nor does it take a list as the index. */
    int list = condition_for(v, OF_INDEX_KIND, oc_find_index(v->signature));
    if (list >= 0)
        add_rule(forbidden, (struct rule){.when = {1, {{list, 1U << KIND_NUMBER}}}});
    int form = condition_for(v, OF_FUNCTION_FORM, operand_with_role(v, OC_ROLE_FUNCTION));
    bool lacks_elements = !lists_text(request->features, "element-functions");
    if (form >= 0 && (lacks_elements || !lists_text(request->features, "block-functions")))
        add_rule(forbidden, (struct rule){.when = {1, {{form, lacks_elements ? 1 : 2}}}});
}

static int64_t simplest(void *context, int64_t limit)
{
    (void)context;
    (void)limit;
    return 0;
}

/* Each condition gets the value that was drawn for it, or else another that is allowed. */
static bool grant_wishes(const vocabulary *v, const rule_list *forbidden,
                         const condition_row *wishes, condition_row *r)
{
    condition_row whole = *r;
    if (first_that_holds(forbidden, r) || !complete_row(v, forbidden, &whole, simplest, NULL))
        return false;
    for (int i = 0; i < v->count; i++) {
        if (r->values[i] != UNSET)
            continue;
        unsigned allowed = allowed_values(v, forbidden, r, i);
        for (int turn = 0; turn == 0 || !complete_row(v, forbidden, &whole, simplest, NULL);
             turn++) {
            bool is_granted = turn == 0 && allowed >> wishes->values[i] & 1;
            r->values[i] =
                is_granted ? wishes->values[i] : nth_value(allowed, wishes->values[i] + turn);
            whole = *r;
        }
    }
    return true;
}

/* Each choice has a fixed place in the sequence, so that shrinking one leaves the meaning of the
 * rest. */
static bool draw_recipe(drawn_call *d)
{
    const vocabulary *v = d->request->vocabulary;
    recipe *r = &d->recipe;
    rule_list forbidden;
    forbid_for_port(d->request, &forbidden);
    condition_row wishes = {{0}};
    for (int i = 0; i < v->count; i++)
        wishes.values[i] = (uint8_t)choose_below(
            d->choices, is_geometric(&v->conditions[i]) ? 1 : v->conditions[i].value_count);
    do {
        if (d->choices->used == MOST_CHOICES)
            return false;
        r->geometry = geometry_draw(v, d->request->form, draw_most_elements(d->choices),
                                    choose_below, d->choices);
        lengthen(d);
        r->conditions = geometry_conditions(v, &r->geometry);
    } while (!grant_wishes(v, &forbidden, &wishes, &r->conditions));
    maybe_empty(d);
    r->flavour = (uint64_t)choose_below(d->choices, 1 << 20);
    r->seed = (uint64_t)choose_below(d->choices, 1 << 20);
    r->is_contrast = choose_below(d->choices, 2);

    d->clause = first_that_holds(&v->clauses, &r->conditions)->text;
    for (const struct rule *each = v->relies.rules; each < v->relies.rules + v->relies.count;
         each++)
        if (conjunction_holds(&each->when, &r->conditions))
            json_array_append_new(d->relies, json_string(each->text));
    return true;
}

typedef enum {
    STAYS,
    OWN_BUFFER,
    OWN_BUFFER_REPEATING,
    OTHER_BUFFER,
    OTHER_VIEW,
} move;

static move draw_move(const drawn_call *d)
{
    return (move)larger(STAYS, choose_below(d->choices, 2 * OTHER_VIEW + 2) - OTHER_VIEW - 1);
}

static bool may_overlap(const drawn_call *d)
{
    if (d->request->level == LEVEL_STRICT)
        json_array_append_new(d->relies, json_string("tensor.overlap"));
    return d->request->level == LEVEL_STRICT;
}

static bool have_one_shape(const view *a, const view *b)
{
    return a->rank == b->rank &&
           memcmp(a->shape, b->shape, (size_t)a->rank * sizeof *a->shape) == 0;
}

/* Two inputs may share a buffer if their values are of one class, so that the level stays. */
static void move_operand(drawn_call *d, int position)
{
    const vocabulary *v = d->request->vocabulary;
    move how = draw_move(d);
    uint64_t seed = (uint64_t)choose_below(d->choices, 1 << 20);
    if (how == STAYS || d->operands[position].kind != ARGUMENT_TENSOR)
        return;
    int target = v->signature->target;
    view *own = &d->operands[position].tensor;
    const view *other = &d->operands[target].tensor;
    bool in_place = d->request->form == OC_FORM_IN_PLACE;
    bool is_harmless = !in_place && is_data(&v->operands[position]) &&
                       value_of(v, &d->recipe.conditions, OF_VALUES, position) ==
                           value_of(v, &d->recipe.conditions, OF_VALUES, target);
    bool shares = how >= OTHER_BUFFER && position != target && own->type == other->type &&
                  (is_harmless || may_overlap(d));
    bool repeats =
        how == OWN_BUFFER_REPEATING && (position != target || !in_place || may_overlap(d));
    if (shares && how == OTHER_VIEW && have_one_shape(own, other))
        *own = *other;
    else
        scramble(d->builder, own, shares ? other->buffer : own->buffer, repeats, seed);
}

static void add_output(drawn_call *d, const char *name, int rank, const int64_t shape[],
                       comparison_rule rule)
{
    const vocabulary *v = d->request->vocabulary;
    const view *target = &d->operands[v->signature->target].tensor;
    if (d->request->form == OC_FORM_IN_PLACE) {
        builder_output(d->builder, name, *target, rule);
        return;
    }
    view place = builder_blank(d->builder, recipe_result_dtype(v, &d->recipe), rank, shape);
    move how = lists_text(d->request->features, "destinations") ? draw_move(d) : STAYS;
    if (how != STAYS) {
        const operand_value *other =
            &d->operands[choose_below(d->choices, operands_in(v, d->request->form))];
        bool shares = how >= OTHER_BUFFER && other->kind == ARGUMENT_TENSOR &&
                      other->tensor.type == place.type && may_overlap(d);
        if (shares && how == OTHER_VIEW && have_one_shape(&place, &other->tensor))
            place = other->tensor;
        else
            scramble(d->builder, &place, shares ? other->tensor.buffer : place.buffer,
                     how == OWN_BUFFER_REPEATING && may_overlap(d),
                     (uint64_t)choose_below(d->choices, 1 << 20));
    }
    builder_output(d->builder, name, place, rule);
}

static void add_outputs(drawn_call *d)
{
    const vocabulary *v = d->request->vocabulary;
    const geometry *g = &d->recipe.geometry;
    bool has_payload = false;
    for (int i = 0; i < v->operand_count; i++) {
        int values = value_of(v, &d->recipe.conditions, OF_VALUES, i);
        has_payload |= values == PAYLOAD;
        d->has_free_nan |= values == PLAIN_NAN && is_stored(&v->operands[i]) &&
                           (g->operands[i].is_number || v->operands[i].role == OC_ROLE_VALUE);
    }
    int64_t shape[MAX_RANK];
    const struct rule *loose = first_that_holds(&v->loose_nans, &d->recipe.conditions);
    if (g->form != OC_FORM_GRADIENT)
        add_output(d, "out", geometry_shape(v, g, -1, shape), shape,
                   loose ? (comparison_rule)find_name(rule_names, loose->text)
                   : has_payload && !d->has_free_nan ? RULE_BITS
                                                     : RULE_SIGNED);
    for (int i = 0; g->form == OC_FORM_GRADIENT && i < v->operand_count; i++) {
        const view *own = &d->operands[i].tensor;
        bool is_exact =
            d->has_exact_gradient && i == v->signature->target && !g->operands[i].broadcast;
        if (v->operands[i].gradient && d->operands[i].kind == ARGUMENT_TENSOR)
            add_output(d, v->operands[i].gradient, own->rank, own->shape,
                       is_exact ? RULE_BITS : RULE_VALUE);
    }
}

json_t *draw_call(const call_request *request, choices *c, builder *b)
{
    const vocabulary *v = request->vocabulary;
    drawn_call d = {.request = request, .choices = c, .builder = b, .relies = json_array()};
    builder_start(b, v->signature->names[request->form]);
    if (!draw_recipe(&d)) {
        json_decref(d.relies);
        return NULL;
    }
    recipe_make_operands(b, v, &d.recipe, d.operands);
    for (int i = 0; i < v->operand_count; i++)
        if (v->operands[i].role <= OC_ROLE_VALUE || is_data(&v->operands[i]))
            move_operand(&d, i);
    maybe_twist(&d);
    add_arguments(b, v, request->form, d.operands);
    add_outputs(&d);
    return json_pack("{s:s, s:s, s:s, s:o, s:[O]}", "op", b->operation, "clause", d.clause, "level",
                     level_names[request->level], "relies", d.relies, "calls", b->json);
}
