#include "backends/library_port.h"

#include "core/binding.h"
#include "harness/base/base.h"

#include <stdio.h>
#include <stdlib.h>

oc_port_result port_give_up(oc_port_setup *setup, oc_port_result result, const char *why,
                            const char *what)
{
    snprintf(setup->message, sizeof setup->message, "%s%s", why, what);
    return result;
}

int port_choice(oc_port_setup *setup, const char *key, const char *const choices[])
{
    const char *value = oc_port_take_option(setup, key);
    int choice = value ? find_name(choices, value) : 0;
    if (choice < 0)
        snprintf(setup->message, sizeof setup->message, "%s cannot be %s; try %s or %s", key, value,
                 choices[0], choices[1]);
    return choice;
}

oc_port_result library_port_open(const oc_backend *backend, oc_port_setup *setup, void **state)
{
    oc_context *context;
    if (oc_context_create(backend, &context) != OC_OK)
        return port_give_up(setup, OC_PORT_BROKEN, "cannot create a context", "");
    oc_context_set_threads(context, setup->threads);
    *state = context;
    return OC_PORT_OK;
}

oc_port_result library_port_run(void *state, oc_port_call *call)
{
    return library_port_result(state, call, oc_private_call(state, call));
}

oc_port_result library_port_result(void *state, oc_port_call *call, oc_status status)
{
    if (status == OC_OK)
        return OC_PORT_OK;
    snprintf(call->message, sizeof call->message, "%s", oc_context_error(state));
    call->function_status = status;
    if (status == OC_ERROR_UNSUPPORTED)
        return OC_PORT_UNSUPPORTED;
    return status == OC_ERROR_ARGUMENT || status > 0 ? OC_PORT_REFUSED : OC_PORT_BROKEN;
}

bool library_port_has(const oc_port *port, const char *function)
{
    (void)port;
    return oc_find_signature(function, &(oc_form){0}) || equal(function, "copy");
}

void library_port_close(void *state)
{
    oc_context_destroy(state);
}

static oc_port_result open_reference(oc_port_setup *setup, void **state)
{
    if (*setup->variant)
        return port_give_up(setup, OC_PORT_BROKEN, "it has no variant ", setup->variant);
    snprintf(setup->message, sizeof setup->message, "opconform %s", oc_version());
    return library_port_open(oc_backend_reference(), setup, state);
}

static oc_port_result open_cpu(oc_port_setup *setup, void **state)
{
    const char *isa = NULL, *name;
    for (int i = 0; (name = oc_cpu_isa_name(i)); i++)
        if (*setup->variant ? equal(name, setup->variant)
                            : oc_backend_cpu_isa(name) == oc_backend_cpu())
            isa = name;
    if (!isa)
        return port_give_up(setup, OC_PORT_BROKEN, "this build has no instruction set ",
                            setup->variant);
    if (!oc_backend_cpu_isa(isa))
        return port_give_up(setup, OC_PORT_UNSUPPORTED, "this processor lacks ", isa);
    snprintf(setup->message, sizeof setup->message, "opconform %s, %s", oc_version(), isa);

    const char *text = oc_port_take_option(setup, "streaming-threshold");
    char *end = NULL;
    int64_t threshold = text ? strtoll(text, &end, 10) : -1;
    if (text && (threshold < 0 || *end || end == text))
        return port_give_up(setup, OC_PORT_BROKEN, "streaming-threshold must be a count, not ",
                            text);
    oc_port_result result = library_port_open(oc_backend_cpu_isa(isa), setup, state);
    if (result == OC_PORT_OK)
        oc_context_set_streaming_threshold(*state, threshold);
    return result;
}

enum {
    HOST_FEATURES = OC_PORT_ELEMENT_FUNCTIONS | OC_PORT_BLOCK_FUNCTIONS | OC_PORT_DESTINATIONS
};

const oc_port reference_port = {OC_PORT_VERSION, HOST_FEATURES,      library_port_run,
                                open_reference,  library_port_close, NULL};
const oc_port cpu_port = {OC_PORT_VERSION, HOST_FEATURES,      library_port_run,
                          open_cpu,        library_port_close, NULL};
