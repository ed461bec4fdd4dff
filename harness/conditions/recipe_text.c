/* A row is a JSON array: whether it is quick; a hexadecimal digit for each condition's value; the
 * shape; for each operand its broadcast axes and its missing ones; the axis; the index's positions
 * and length. */
#include "harness/base/digest.h"
#include "harness/conditions/recipe.h"

static const char digits[] = "0123456789abcdef";

void recipe_print(FILE *stream, const vocabulary *v, const recipe *r, bool is_quick)
{
    const geometry *g = &r->geometry;
    char values[MOST_CONDITIONS + 1] = "";
    for (int i = 0; i < v->count; i++)
        values[i] = digits[r->conditions.values[i]];
    json_t *operands = json_array();
    for (int i = 0; i < v->operand_count; i++) {
        if (oc_broadcasts(v->operands[i].role)) {
            json_array_append_new(operands, json_integer(g->operands[i].broadcast));
            json_array_append_new(operands, json_integer(g->operands[i].missing_axes));
        }
    }
    json_t *line =
        json_pack("[i, s, o, o, i, I, I]", is_quick, values, integer_array(g->shape, g->rank),
                  operands, g->axis, (json_int_t)g->positions, (json_int_t)g->index_length);
    json_dumpf(line, stream, JSON_COMPACT);
    fputc('\n', stream);
    json_decref(line);
}

bool recipe_parse(const char *line, const vocabulary *v, recipe *r, bool *is_quick)
{
    *r = (recipe){.conditions = row_filled_with(ABSENT)};
    geometry *g = &r->geometry;
    json_t *json = json_loads(line, 0, NULL), *shape, *operands;
    const char *values;
    json_int_t positions, length;
    int quick;
    bool parsed = json_unpack(json, "[i, s, o, o, i, I, I!]", &quick, &values, &shape, &operands,
                              &g->axis, &positions, &length) == 0 &&
                  strspn(values, digits) == (size_t)v->count && json_array_size(shape) <= MAX_RANK;
    if (parsed) {
        for (int i = 0; i < v->count; i++)
            r->conditions.values[i] = (uint8_t)(strchr(digits, values[i]) - digits);
        FOR_EACH (each, shape)
            g->shape[g->rank++] = json_integer_value(each);
        size_t next = 0;
        for (int i = 0; i < v->operand_count; i++) {
            g->operands[i].is_number = value_of(v, &r->conditions, OF_KIND, i) == KIND_NUMBER ||
                                       value_of(v, &r->conditions, OF_INDEX_KIND, i) == KIND_NUMBER;
            if (oc_broadcasts(v->operands[i].role)) {
                g->operands[i].broadcast =
                    (uint32_t)json_integer_value(json_array_get(operands, next++));
                g->operands[i].missing_axes =
                    (int)json_integer_value(json_array_get(operands, next++));
            }
        }
        g->form = r->conditions.values[0];
        g->positions = positions;
        g->index_length = length;
        g->repeats = positions > 0 ? (length + positions - 1) / positions : 0;
        *is_quick = quick;
        digest_add_text(&r->flavour, values);
    }
    json_decref(json);
    return parsed;
}
