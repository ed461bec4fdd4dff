#include "harness/command/scope.h"

#include "harness/base/text.h"

bool is_later_operation(const operation_table *table, const char *name)
{
    oc_form form;
    const operation_family *family = family_of_operation(table, name, &form);
    return family && !family->is_in_edition_1;
}

/* A file that the run reads or writes names the edition too. */
static bool names_its_cases(const options *o)
{
    return o->edition || o->golden || o->expect || o->baseline_count || o->draft ||
           o->save_baseline;
}

bool keeps_to_first_operations(port *p, const options *o, const operation_table *table,
                               const json_t *selected)
{
    const json_t *listed = json_object_get(port_facts(p), "operations"), *value;
    oc_form form;
    FOR_EACH (name, listed)
        if (!family_of_operation(table, text_of(name), &form) || form != OC_FORM_PLAIN)
            die("cannot load %s: OPERATIONS must hold names such as 'gather', not '%s'",
                port_name(p), text_of(name));
    if (!flag_at(port_facts(p), "python") || json_is_array(listed) || names_its_cases(o))
        return false;
    bool has_first = false, has_later = false;
    const char *name;
    json_object_foreach ((json_t *)selected, name, value) {
        bool is_later = is_later_operation(table, name);
        has_later |= is_later;
        has_first = has_first || (!is_later && port_defines(p, name));
    }
    return has_first && has_later;
}

void print_later_operations_left_out(FILE *stream, size_t count, const char *noun)
{
    fprintf(stream,
            "Left out: %zu %s%s of the operations that came with edition 2. To get them, list the "
            "port's OPERATIONS.\n",
            count, noun, plural(count));
}
