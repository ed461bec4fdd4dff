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
                         const declaration *declarations)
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
    for (int i = 0; i < count; i++)
        FOR_EACH (name, operations_of(ports[i]))
            if (!declaration_of(declarations, text_of(name)) ||
                form_of(declaration_of(declarations, text_of(name)), text_of(name)) != 0)
                die("cannot load %s: OPERATIONS must hold names such as 'gather', not '%s'",
                    port_name(ports[i]), text_of(name));
}

const char *listed_operation(const port *p, const declaration *declarations, const char *function)
{
    const declaration *d = declaration_of(declarations, function);
    return d && (d->is_users || lists_text(operations_of(p), d->name)) ? d->name : NULL;
}

json_t *unlisted_functions(port *p, const declaration *declarations)
{
    json_t *functions = json_array();
    for (const declaration *d = declarations; d && json_is_array(operations_of(p)); d = d->next)
        for (const char *const *name = d->forms; name < d->forms + FORM_COUNT; name++)
            if (*name && !lists_text(functions, *name) && port_find(p, *name) == FUNCTION_UNLISTED)
                json_array_append_new(functions, json_string(*name));
    return functions;
}

void print_unlisted(FILE *stream, const char *name, const json_t *functions)
{
    json_t *list = joined(functions, ", ");
    if (json_array_size(functions) > 0)
        fprintf(stream, "%s defines %s, which its OPERATIONS leave out.\n", name, text_of(list));
    json_decref(list);
}
