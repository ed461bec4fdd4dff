#include "core/context.h"

#include "core/bits.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const char *oc_version(void)
{
    return PACKAGE_VERSION;
}

oc_status oc_context_create(const oc_backend *backend, oc_context **context)
{
    if (context)
        *context = NULL;
    if (!backend || !context)
        return OC_ERROR_ARGUMENT;
    oc_context *created = malloc(sizeof *created);
    if (!created)
        return OC_ERROR_MEMORY;
    *created = (oc_context){.backend = backend, .operation = "context"};
    oc_status status = backend->prepare ? backend->prepare(created) : OC_OK;
    created->default_streaming_threshold = created->streaming_threshold;
    if (status == OC_OK)
        *context = created;
    else
        free(created);
    return status;
}

void oc_context_destroy(oc_context *context)
{
    if (context && context->backend->finish)
        context->backend->finish(context);
    free(context);
}

oc_status oc_context_set_threads(oc_context *context, int threads)
{
    OC_TRY(oc_begin(context, "context"));
    if (threads < 0 || threads > OC_MOST_THREADS)
        return OC_REFUSE(context, "threads = %d is outside [0, %d]", threads, OC_MOST_THREADS);
    context->threads = threads;
    return OC_OK;
}

oc_status oc_context_set_streaming_threshold(oc_context *context, int64_t bytes)
{
    OC_TRY(oc_begin(context, "context"));
    if (bytes < -1)
        return OC_REFUSE(context, "bytes = %" PRId64 " is neither a count nor -1", bytes);
    context->streaming_threshold = bytes == -1 ? context->default_streaming_threshold : bytes;
    return OC_OK;
}

oc_status oc_context_set_stream(oc_context *context, void *stream)
{
    OC_TRY(oc_begin(context, "context"));
    context->stream = stream;
    return OC_OK;
}

const char *oc_context_error(const oc_context *context)
{
    return context ? context->error : "the context is NULL";
}

void oc_set_error(oc_context *context, const char *format, ...)
{
    int used = snprintf(context->error, sizeof context->error, "%s: ", context->operation);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context->error + used, sizeof context->error - (size_t)used, format, arguments);
    va_end(arguments);
}

oc_status oc_refuse_index(oc_context *context, int rank, int64_t position, int64_t value, int axis,
                          int64_t length)
{
    return OC_REFUSE(context,
                     "index%s[%" PRId64 "] = %" PRId64 " is outside [%" PRId64 ", %" PRId64
                     ") for axis %d",
                     rank > 1 ? ".flat" : "", position, value, -length, length, axis);
}

void *oc_host_allocate(oc_context *context, int64_t count, size_t size)
{
    ptrdiff_t bytes;
    void *memory = NULL;
    if (!__builtin_mul_overflow(count, size, &bytes))
        memory = malloc(bytes ? (size_t)bytes : 1);
    if (!memory)
        oc_set_error(context, "cannot allocate %" PRId64 " x %zu bytes", count, size);
    return memory;
}

oc_status oc_download(oc_context *context, const oc_view *from, void *dense_host)
{
    if (context->backend->download)
        return context->backend->download(context, from, dense_host);
    oc_view to;
    oc_view_assign(&to, from);
    oc_view_make_dense(&to, dense_host);
    return context->backend->copy(context, from, &to);
}

oc_status oc_download_scalar(oc_context *context, const oc_view *from, uint64_t *bits)
{
    oc_element element = {.u64 = 0};
    OC_TRY(oc_download(context, from, &element));
    *bits = oc_load_bits(&element, from->dtype->width);
    return OC_OK;
}
