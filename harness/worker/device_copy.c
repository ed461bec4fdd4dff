#include "harness/worker/device_copy.h"

enum {
    HOLE_UNIT = 4096
};

static int64_t bytes_of(const buffer *b)
{
    return b->length * b->type->width;
}

void device_copy_release(device_copy *d)
{
    while (d->count > 0)
        d->memory.release(d->state, d->allocations[--d->count].device);
}

static bool add_allocation(device_copy *d, int64_t start, int64_t size)
{
    char *device = d->memory.allocate(d->state, (size_t)larger(size, 1));
    if (device)
        d->allocations[d->count++] = (struct allocation){device, start, size};
    return device;
}

bool device_copy_allocate(device_copy *d, const laid_memory *laid, char *bases[])
{
    if (d->separates_buffers || d->count == 0 || d->allocations[0].size != laid->size) {
        device_copy_release(d);
        if (!d->separates_buffers && !add_allocation(d, 0, laid->size))
            return false;
    }
    for (int i = 0; i < laid->call->buffer_count; i++) {
        if (d->separates_buffers &&
            !add_allocation(d, laid->at[i], bytes_of(&laid->call->buffers[i])))
            return false;
        const struct allocation *own = &d->allocations[d->count - 1];
        bases[i] = own->device + (laid->at[i] - own->start);
    }
    return true;
}

typedef struct {
    char *host, *device;
    size_t size;
} span;

typedef bool transfer(const device_copy *d, span s);

static bool move(const device_copy *d, const laid_memory *laid, const struct allocation *a,
                 int64_t from, int64_t to, transfer *how)
{
    return from == to ||
           how(d, (span){laid->host + from, a->device + (from - a->start), (size_t)(to - from)});
}

/* A hole is the whole units between two patches of a sparse buffer. The rest is data. */
static bool move_allocation(const device_copy *d, const laid_memory *laid,
                            const struct allocation *a, transfer *data, transfer *holes)
{
    int64_t done = a->start, end = a->start + a->size;
    for (int i = 0; d->memory.clear && i < laid->call->buffer_count; i++) {
        const buffer *b = &laid->call->buffers[i];
        int64_t at = laid->at[i], width = b->type->width, from = 0;
        for (int k = 0; at >= a->start && at < end && b->patch_count && k <= b->patch_count; k++) {
            const struct patch *next = k < b->patch_count ? &b->patches[k] : NULL;
            int64_t to = (next ? next->offset * width : bytes_of(b)) / HOLE_UNIT * HOLE_UNIT;
            if (from < to) {
                if (!move(d, laid, a, done, at + from, data) ||
                    !move(d, laid, a, at + from, at + to, holes))
                    return false;
                done = at + to;
            }
            from = next ? (next->offset + next->contents.count) * width : 0;
            from = (from + HOLE_UNIT - 1) / HOLE_UNIT * HOLE_UNIT;
        }
    }
    return move(d, laid, a, done, end, data);
}

static bool move_all(const device_copy *d, const laid_memory *laid, transfer *data, transfer *holes)
{
    for (int i = 0; i < d->count; i++)
        if (!move_allocation(d, laid, &d->allocations[i], data, holes))
            return false;
    return true;
}

static bool upload(const device_copy *d, span s)
{
    return d->memory.upload(d->state, s.device, s.host, s.size) == 0;
}

static bool clear(const device_copy *d, span s)
{
    return d->memory.clear(d->state, s.device, s.size) == 0;
}

static bool download(const device_copy *d, span s)
{
    return d->memory.download(d->state, s.host, s.device, s.size) == 0;
}

/* Whatever was written there, rightly or not, must reach the judge. The pieces grow while they
 * follow one another, so that a long write needs few searches. */
static bool download_nonzero(const device_copy *d, span hole)
{
    for (size_t done = 0, piece = HOLE_UNIT, skipped; done < hole.size; done += piece) {
        if (d->memory.count_zeros(d->state, hole.device + done, hole.size - done, &skipped) != 0)
            return false;
        if (skipped >= hole.size - done)
            break;
        done += skipped / HOLE_UNIT * HOLE_UNIT;
        piece = skipped < piece ? 2 * piece : HOLE_UNIT;
        piece = (size_t)smaller((int64_t)piece, (int64_t)(hole.size - done));
        if (!download(d, (span){hole.host + done, hole.device + done, piece}))
            return false;
    }
    return true;
}

bool device_copy_upload(const device_copy *d, const laid_memory *laid)
{
    return move_all(d, laid, upload, clear);
}

bool device_copy_download(const device_copy *d, const laid_memory *laid)
{
    return move_all(d, laid, download, download_nonzero);
}
