#include "harness/conditions/vocabulary.h"

#include "harness/conditions/conjunction.h"

#include <stdlib.h>
#include <string.h>

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define DTYPES                                                                                     \
    "float32", "float64", "float16", "bfloat16", "int32", "int64", "int16", "int8", "uint8", "bool"

/* In a name or a rule, @ stands for the operand's name. The simplest value comes first, because the
 * fuzzer shrinks toward it. Users' files hold these words, and the rows their positions. */
static const struct {
    const char *name;
    const char *const *values;
} aspects[ASPECT_COUNT] = {
    [OF_FORM] = {"form", NAMES("plain", "in-place", "gradient")},
    [OF_DTYPE] = {"dtype", NAMES(DTYPES)},
    [OF_RESULT_DTYPE] = {"to", NAMES(DTYPES, "float8_e4m3fn", "float8_e5m2")},
    [OF_RANK] = {"rank", NAMES("0", "1", "2", "3", "4", "5-6", "7-8", "9+")},
    [OF_SIZE] = {"size", NAMES("0", "1", "2-63", "64-4095", "4096-65535", "64K-1M", "1M+")},
    [OF_ROW] = {"row", NAMES("1", "2-7", "8n", "9-63", "64n", "65+")},
    [OF_KIND] = {"@", NAMES("tensor", "number")},
    [OF_NUMBER_TYPE] = {"@.type", NAMES("float", "int", "bool")},
    [OF_BROADCAST] = {"@.broadcast",
                      NAMES("none", "leading", "middle", "trailing", "all", "around")},
    [OF_OWN_RANK] = {"@.rank", NAMES("full", "lower")},
    [OF_LONG_AXES] = {"@.axes", NAMES("0", "1", "2", "3+")},
    [OF_LAYOUT] = {"@.layout", NAMES("dense", "padded", "gapped", "transposed", "permuted",
                                     "reversed", "expanded")},
    [OF_ALIGNMENT] = {"@.alignment", NAMES("64", "16", "element")},
    [OF_VALUES] = {"@.values", NAMES("ordinary", "zero", "extreme", "subnormal", "infinite", "nan",
                                     "payload", "lowest")},
    [OF_AXIS] = {"@", NAMES("first", "middle", "last")},
    [OF_AXIS_SIGN] = {"@.sign", NAMES("positive", "negative")},
    [OF_AXIS_KIND] = {"@.kind", NAMES("int", "tensor")},
    [OF_AXIS_LENGTH] = {"@.length", NAMES("1", "2-16", "17-255", "256-32767", "32K+")},
    [OF_INDEX_DTYPE] = {"@.dtype", NAMES("int64", "int32")},
    [OF_INDEX_ORDER] = {"@.order", NAMES("single", "run", "ascending", "descending", "shuffled")},
    [OF_INDEX_SIGN] = {"@.sign", NAMES("positive", "negative", "mixed")},
    [OF_INDEX_COUNT] = {"@.count", NAMES("0", "1", "2", "3-31", "32-255", "256+")},
    [OF_REPEATS] = {"@.repeats", NAMES("none", "few", "many")},
    [OF_INDEX_KIND] = {"@", NAMES("tensor", "list")},
    [OF_MASK_DENSITY] = {"@.density", NAMES("some", "none", "all")},
    [OF_DENSITY] = {"@.density", NAMES("sparse", "dense", "most", "all")},
    [OF_SUM] = {"sum", NAMES("none", "1-16", "17-256", "257-65535", "64K+")},
    [OF_TERMS] = {"sum.terms", NAMES("exact", "rounded")},
    [OF_FUNCTION] = {"@", NULL},
    [OF_FUNCTION_FORM] = {"@.form", NAMES("element", "block")},
};

#define ONLY_IN_FLOATS "subnormal,infinite,nan,payload"

static const statement about_calls[] = {
    {"size=0", "No element can be wrong. The cases of tensor.empty are for these.", 0},
    {"form=gradient&dtype!=" FLOAT_DTYPES, "Only floats have gradients.", 0},
    {0},
};

static const statement about_layouts[] = {
    {"@.axes=0&@.layout!=dense", "One element has only one layout.", 0},
    {"@.axes=1&@.layout=padded,transposed", "These layouts need two axes longer than 1.", 0},
    {"@.axes=1,2&@.layout=permuted", "This one needs three.", 0},
    {0},
};

/* Of an operand whose elements have the call's dtype. */
#define ABOUT_VALUES(when)                                                                         \
    {when "dtype=bool&@.values!=ordinary", "A bool has no hard values.", 0},                       \
        {when "dtype=" INTEGER_DTYPES "&@.values=" ONLY_IN_FLOATS,                                 \
         "Only floats have these values.", 0},                                                     \
    {                                                                                              \
        when "dtype!=int32,int64,int16,int8&@.values=lowest", "Only signed integers have it.", 0   \
    }

#define ABOUT_NUMBERS                                                                              \
    {"@=number&@.values=payload", "Python does not promise to keep a NaN's payload.", 0},          \
        {"@.type=bool&@.values!=ordinary", "A bool has no hard values.", 0},                       \
    {                                                                                              \
        "@.type=int&@.values=" ONLY_IN_FLOATS, "Only floats have these values.", 0                 \
    }

static const statement about_stored[] = {
    ABOUT_VALUES(""),
    ABOUT_NUMBERS,
    {"@.type=int&dtype=float32,float64,bfloat16&@.values=extreme",
     "An int of 64 bits is not that large.", 0},
    {0},
};

static const statement about_indices[] = {
    {"@.count=0", "Nothing is selected. The cases of tensor.empty and tensor.fresh are for these.",
     0},
    {"@.count=1&@.order!=single", "One position has no order.", 0},
    {"@.count!=1&@.order=single", "That is an index of one position.", 0},
    {"@.count=2&@.repeats=none&@.order=shuffled", "Two elements ascend or descend.", 0},
    {"@.repeats!=none&@.order=run", "A run has no repeats.", 0},
    {"@.density=all&@.repeats=none&@.order=ascending",
     "All positions in ascending order are a run.", 0},
    {"@.count=1&@.repeats=none&@.sign=mixed", "One element has one sign.", 0},
    {"@.axes=1&@.layout=expanded&@.count!=1", "That is one element, repeated.", 0},
    {"@.axes=1&@.layout=expanded&@.sign=mixed", "That is one element, repeated.", 0},
    {0},
};

static const statement *const about_roles[] = {
    [OC_ROLE_DATA] = (const statement[]){ABOUT_VALUES(""), {0}},
    [OC_ROLE_DATA_OR_SIGN] =
        (const statement[]){ABOUT_VALUES("@=tensor&"),
                            ABOUT_NUMBERS,
                            {"@.type=float&@.values=lowest", "Only signed integers have it.", 0},
                            {0}},
    [OC_ROLE_DATA_OR_VALUE] = about_stored,
    [OC_ROLE_VALUE] = about_stored,
    [OC_ROLE_SOURCE] = about_stored,
    [OC_ROLE_MASK] =
        (const statement[]){
            {"@.axes=0&@.density=some", "One element is true or false.", 0},
            {"@.axes=1&@.layout=expanded&@.density=some", "That is one element, repeated.", 0},
            {0}},
    [OC_ROLE_SLICE_INDEX] = about_indices,
    [OC_ROLE_ELEMENT_INDEX] = about_indices,
    [OC_ROLE_DOUT] =
        (const statement[]){ABOUT_VALUES(""),
                            {"dtype=float16,bfloat16&sum=257-65535,64K+&@.layout=expanded",
                             "So many equal terms do not add up exactly in 16 bits.", 0},
                            {0}},
};

static char *with_name(const char *text, const vocabulary *v, int position)
{
    char *result = format("%s", text);
    for (const char *at; (at = strchr(result, '@'));) {
        char *longer = format("%.*s%s%s", (int)(at - result), result,
                              v->operands[larger(0, position)].name, at + 1);
        free(result);
        result = longer;
    }
    return result;
}

static void add_condition(vocabulary *v, aspect what, int position, const char *applies)
{
    if (v->count == MOST_CONDITIONS)
        die("the signature of %s has too many conditions", v->signature->names[0]);
    bool casts = operand_with_role(v, OC_ROLE_DTYPE) >= 0;
    char *name = with_name(aspects[what].name, v, position),
         *when = with_name(applies, v, position);
    condition c = {.aspect = what,
                   .operand = position,
                   .values =
                       what == OF_FUNCTION
                           ? v->rules->functions
                           : aspects[what == OF_DTYPE && casts ? OF_RESULT_DTYPE : what].values,
                   .applies = conjunction_parse(v, when)};
    snprintf(c.name, sizeof c.name, "%s", name);
    while (c.values[c.value_count])
        c.value_count++;
    v->conditions[v->count++] = c;
    free(name);
    free(when);
}

static void add_rules(vocabulary *v, rule_list *list, const statement *statements, int position)
{
    for (const statement *s = statements; s && s->when; s++) {
        char *when = with_name(s->when, v, position);
        add_rule(list, (struct rule){conjunction_parse(v, when), s->text, s->level});
        free(when);
    }
}

static void add_tensor(vocabulary *v, int position, const char *applies)
{
    add_condition(v, OF_LAYOUT, position, applies);
    add_condition(v, OF_ALIGNMENT, position, applies);
    add_rules(v, &v->unusual, (const statement[]){{"@.layout=reversed", "", 0}, {0}}, position);
    add_rules(v, &v->views,
              (const statement[]){{"@.layout!=dense", "", 0}, {"@.alignment!=64", "", 0}, {0}},
              position);
    add_condition(v, OF_LONG_AXES, position, applies);
    add_rules(v, &v->infeasible, about_layouts, position);
}

static void add_number(vocabulary *v, int position)
{
    add_condition(v, OF_KIND, position, "");
    add_condition(v, OF_NUMBER_TYPE, position, "@=number");
}

static void add_shaped(vocabulary *v, int position)
{
    oc_role role = v->operands[position].role;
    int broadcasting = 0;
    for (int i = 0; i < v->operand_count; i++)
        broadcasting += oc_broadcasts(v->operands[i].role);
    const char *applies = oc_may_be_number(role) ? "@=tensor" : "";
    if (oc_may_be_number(role))
        add_number(v, position);
    if (broadcasting > 1 && !(v->signature->keeps_shape && position == v->signature->target)) {
        add_condition(v, OF_BROADCAST, position, applies);
        add_condition(v, OF_OWN_RANK, position, applies);
    }
    add_tensor(v, position, applies);
    add_condition(v, role == OC_ROLE_MASK ? OF_MASK_DENSITY : OF_VALUES, position, "");
}

static void add_axis(vocabulary *v, int position)
{
    add_condition(v, OF_AXIS, position, "");
    add_condition(v, OF_AXIS_SIGN, position, "");
    add_condition(v, OF_AXIS_LENGTH, position, "");
    if (v->operands[position].has_second_form) {
        add_condition(v, OF_AXIS_KIND, position, "");
        add_rules(v, &v->unusual, (const statement[]){{"@.kind=tensor", "", 0}, {0}}, position);
    }
}

static void add_index(vocabulary *v, int position)
{
    const char *as_tensor = v->operands[position].has_second_form ? "@=tensor" : "";
    if (*as_tensor) {
        add_condition(v, OF_INDEX_KIND, position, "");
        add_rules(v, &v->unusual, (const statement[]){{"@=list", "", 0}, {0}}, position);
    }
    add_condition(v, OF_INDEX_DTYPE, position, as_tensor);
    add_condition(v, OF_INDEX_SIGN, position, "");
    add_condition(v, OF_INDEX_ORDER, position, "");
    add_condition(v, OF_INDEX_COUNT, position, "");
    add_condition(v, OF_REPEATS, position, "");
    add_condition(v, OF_DENSITY, position, "");
    add_tensor(v, position, as_tensor);
}

static void add_operand(vocabulary *v, int position)
{
    switch (v->operands[position].role) {
    case OC_ROLE_DATA:
    case OC_ROLE_DATA_OR_SIGN:
    case OC_ROLE_DATA_OR_VALUE:
    case OC_ROLE_MASK:
    case OC_ROLE_SOURCE:
        add_shaped(v, position);
        break;
    case OC_ROLE_DTYPE:
        add_condition(v, OF_RESULT_DTYPE, position, "");
        return;
    case OC_ROLE_VALUE:
        add_number(v, position);
        add_condition(v, OF_VALUES, position, "");
        break;
    case OC_ROLE_AXIS:
        add_axis(v, position);
        return;
    case OC_ROLE_SLICE_INDEX:
    case OC_ROLE_ELEMENT_INDEX:
        add_index(v, position);
        break;
    case OC_ROLE_FUNCTION:
        add_condition(v, OF_FUNCTION, position, "");
        add_condition(v, OF_FUNCTION_FORM, position, "");
        add_rules(v, &v->unusual, (const statement[]){{"@.form=block", "", 0}, {0}}, position);
        add_rules(v, &v->slow, (const statement[]){{"size=1M+&@.form=element", "", 0}, {0}},
                  position);
        return;
    case OC_ROLE_DOUT:
        add_condition(v, OF_SUM, -1, "form=gradient");
        add_condition(v, OF_TERMS, -1, "sum!=none");
        add_rules(v, &v->relies,
                  (const statement[]){{"sum.terms=rounded", "sum.accuracy", LEVEL_STRICT}, {0}},
                  -1);
        add_tensor(v, position, "form=gradient");
        add_condition(v, OF_VALUES, position, "sum=none");
    }
    add_rules(v, &v->infeasible, about_roles[v->operands[position].role], position);
}

static void build(vocabulary *v, const operation_rules *rules)
{
    const oc_signature *s = v->signature = rules->signature;
    v->rules = rules;
    for (const oc_parameter *o = s->operands; o->name; o++)
        v->operands[v->operand_count++] = *o;
    if (s->names[OC_FORM_GRADIENT])
        v->operands[v->operand_count++] = (oc_parameter){.name = "dout", .role = OC_ROLE_DOUT};

    add_condition(v, OF_FORM, -1, "");
    add_condition(v, OF_DTYPE, -1, "");
    add_condition(v, OF_RANK, -1, "");
    add_condition(v, OF_SIZE, -1, "");
    add_condition(v, OF_ROW, -1, "");
    add_rules(v, &v->infeasible, about_calls, -1);
    const char *refused = s->domain == OC_DOMAIN_NUMBERS ? "dtype=bool" : "dtype!=" FLOAT_DTYPES;
    if (s->domain != OC_DOMAIN_ALL)
        add_rules(v, &v->infeasible, (const statement[]){{refused, "It is refused.", 0}, {0}}, -1);
    for (int i = 0; i < v->operand_count; i++)
        add_operand(v, i);
    add_rules(v, &v->infeasible,
              (const statement[]){{"form=in-place&@.layout=expanded",
                                   "An output that overlaps itself is refused.", 0},
                                  {0}},
              s->target);
    add_rules(v, &v->infeasible, rules->infeasible, -1);
    add_rules(v, &v->clauses, rules->clauses, -1);
    add_rules(v, &v->relies, rules->relies, -1);
    add_rules(v, &v->unchanging, rules->unchanging, -1);
    add_rules(v, &v->loose_nans, rules->loose_nans, -1);
}

const vocabulary *vocabulary_of(const operation_rules *rules)
{
    static struct known {
        vocabulary vocabulary;
        struct known *next;
    } * all;
    struct known *each = all;
    while (each && each->vocabulary.rules != rules)
        each = each->next;
    if (!each) {
        each = allocate(1, sizeof *each);
        each->next = all;
        all = each;
        build(&each->vocabulary, rules);
    }
    return &each->vocabulary;
}

int condition_named(const vocabulary *v, const char *name, size_t length)
{
    for (int i = 0; i < v->count; i++)
        if (strncmp(v->conditions[i].name, name, length) == 0 && !v->conditions[i].name[length])
            return i;
    return -1;
}

int condition_for(const vocabulary *v, aspect what, int position)
{
    for (int i = 0; i < v->count; i++)
        if (v->conditions[i].aspect == what && v->conditions[i].operand == position)
            return i;
    return -1;
}

int operand_with_role(const vocabulary *v, oc_role role)
{
    for (int i = 0; i < v->operand_count; i++)
        if (v->operands[i].role == role)
            return i;
    return -1;
}

int value_of(const vocabulary *v, const condition_row *r, aspect what, int position)
{
    int found = condition_for(v, what, position);
    return found < 0 ? ABSENT : r->values[found];
}

condition_row row_filled_with(int value)
{
    condition_row r;
    memset(r.values, value, sizeof r.values);
    return r;
}

json_t *row_to_json(const vocabulary *v, const condition_row *r)
{
    json_t *object = json_object();
    for (int i = 0; i < v->count; i++)
        if (r->values[i] < ABSENT)
            json_object_set_new_nocheck(object, v->conditions[i].name,
                                        json_string_nocheck(v->conditions[i].values[r->values[i]]));
    return object;
}
