#include "harness/command/claims.h"

static const json_t *operations_of(const port *p)
{
    return json_object_get(port_facts(p), "operations");
}

bool port_reads_option(const port *p, const char *key)
{
    return port_is_live(p) && !lists_text(json_object_get(port_facts(p), "unread"), key);
}

void refuse_wrong_claims(port *const ports[], int count, const options *o,
                         const operation_table *table)
{
    const char *key;
    json_t *value;
    json_object_foreach (o->port.options, key, value) {
        bool is_read = false;
        for (int i = 0; i < count; i++)
            is_read |= port_reads_option(ports[i], key);
        if (!is_read)
            die("no port of this run reads the option %s=%s%s", key, text_of(value),
                has_suffix(o->operands[0], ".so")   ? "; open() must call oc_port_take_option()"
                : has_suffix(o->operands[0], ".py") ? "; setup() must look it up"
                                                    : "");
    }
    oc_form form;
    for (int i = 0; i < count; i++)
        FOR_EACH (name, operations_of(ports[i]))
            if (!family_of_operation(table, text_of(name), &form) || form != OC_FORM_PLAIN)
                die("cannot load %s: OPERATIONS must hold names such as 'gather', not '%s'",
                    port_name(ports[i]), text_of(name));
}

const char *listed_operation(const port *p, const operation_table *table, const char *function)
{
    oc_form form;
    const operation_family *family = family_of_operation(table, function, &form);
    const char *name = family ? family->rules.signature->names[OC_FORM_PLAIN] : "";
    return lists_text(operations_of(p), name) ? name : NULL;
}

json_t *unlisted_functions(port *p, const operation_table *table)
{
    json_t *functions = json_array();
    for (const operation_family *const *each = table->operations; *each; each++) {
        for (oc_form form = 0; form < OC_FORM_COUNT && json_is_array(operations_of(p)); form++) {
            const char *name = (*each)->rules.signature->names[form];
            if (name && port_find(p, name) == FUNCTION_UNLISTED)
                json_array_append_new(functions, json_string(name));
        }
    }
    return functions;
}

void print_unlisted(FILE *stream, const char *name, const json_t *functions)
{
    json_t *list = joined(functions, ", ");
    if (json_array_size(functions) > 0)
        fprintf(stream, "%s defines %s, which its OPERATIONS leave out.\n", name, text_of(list));
    json_decref(list);
}
