#include "harness/ports/arena.h"

#include "harness/cases/view_row.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    ALIGNMENT = 256,
    INNER_CANARY = 4096,
    OUTER_CANARY = 64 << 10,
    SIZE_STEP = 256 << 10, /* Most calls get the same size, so a worker rarely has to remap. */
};

static int64_t round_up(int64_t value, int64_t step)
{
    return (value + step - 1) / step * step;
}

static int64_t bytes_of(const buffer *b)
{
    return b->length * b->type->width;
}

void arena_open(arena *a)
{
    *a = (arena){.descriptor = memfd_create("opconform", MFD_CLOEXEC)};
    if (a->descriptor < 0)
        die("cannot create shared memory: %s", strerror(errno));
}

static void release_holes(arena *a)
{
    if (arena_has_holes(a))
        munmap(a->base, (size_t)a->size);
    a->base = a->kept;
}

void arena_close(arena *a)
{
    release_holes(a);
    if (a->kept)
        munmap(a->kept, (size_t)a->kept_size);
    close(a->descriptor);
}

/* Buffers with holes go after the kept pages, where truncating the file makes them all holes. */
static bool reserve(arena *a, int64_t size, bool with_holes)
{
    bool had_holes = arena_has_holes(a);
    release_holes(a);
    if (had_holes && ftruncate(a->descriptor, a->kept_size) != 0)
        die("cannot shrink the shared memory: %s", strerror(errno));
    a->start = with_holes ? a->kept_size : 0;
    a->size = size;
    if (!with_holes && size <= a->kept_size)
        return true;

    if (ftruncate(a->descriptor, a->start + size) != 0)
        return false;
    char *base =
        !with_holes && a->kept
            ? mremap(a->kept, (size_t)a->kept_size, (size_t)size, MREMAP_MAYMOVE)
            : mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_SHARED, a->descriptor, a->start);
    if (base == MAP_FAILED)
        return false;
    a->base = base;
    if (!with_holes) {
        a->kept = base;
        a->kept_size = size;
    }
    return true;
}

void arena_trim(const arena *a)
{
    if (a->kept)
        madvise(a->kept, (size_t)a->kept_size, MADV_REMOVE);
}

/* Sets elements [start, end) of a buffer without holes to their initial values. */
static void fill_range(char *memory, const buffer *b, int64_t start, int64_t end)
{
    int width = b->type->width;
    if (!b->contents.data || start == end) {
        memset(memory + start * width, POISON, (size_t)((end - start) * width));
        return;
    }
    for (int64_t count, phase = start % b->contents.count; start < end; start += count, phase = 0) {
        count = smaller(b->contents.count - phase, end - start);
        memcpy(memory + start * width, (const char *)b->contents.data + phase * width,
               (size_t)(count * width));
    }
}

static void fill_buffer(char *memory, const buffer *b)
{
    int width = b->type->width;
    if (b->patch_count == 0)
        fill_range(memory, b, 0, b->length);
    for (const struct patch *p = b->patches; p < b->patches + b->patch_count; p++)
        memcpy(memory + p->offset * width, p->contents.data, (size_t)(p->contents.count * width));
}

/* Where the right answer happens to be the poison, an element that is never written would pass. */
static void change_poison_that_is_right(const arena *a, const test_call *c, const output *o)
{
    const buffer *b = &c->buffers[o->place.buffer];
    if (b->contents.data || b->patch_count > 0)
        return;
    uint64_t poison = buffer_initial(b, 0);
    size_t width = (size_t)b->type->width;
    if (o->expected.count == 0 ||
        !memchr(o->expected.data, POISON, (size_t)o->expected.count * width))
        return;
    for (int64_t i = 0; i < o->expected.count; i++)
        if (element_load(b->type, o->expected.data, i) == poison)
            for (int64_t at = i; at < o->place.count; at += o->expected.count)
                element_store(b->type, arena_buffer(a, o->place.buffer), view_offset(&o->place, at),
                              ~poison);
}

static int64_t canary_start(const arena *a, const test_call *c, int before_buffer)
{
    return before_buffer ? a->at[before_buffer - 1] + bytes_of(&c->buffers[before_buffer - 1]) : 0;
}

static int64_t canary_end(const arena *a, const test_call *c, int before_buffer)
{
    return before_buffer < c->buffer_count ? a->at[before_buffer] : a->size;
}

bool arena_try_lay(arena *a, const test_call *c)
{
    bool with_holes = false;
    int64_t end = OUTER_CANARY;
    for (int i = 0; i < c->buffer_count; i++) {
        a->at[i] = end;
        end = round_up(end + bytes_of(&c->buffers[i]) + INNER_CANARY, ALIGNMENT);
        with_holes |= c->buffers[i].patch_count > 0;
    }
    if (!reserve(a, round_up(end + OUTER_CANARY, SIZE_STEP), with_holes))
        return false;

    for (int i = 0; i <= c->buffer_count; i++) {
        int64_t start = canary_start(a, c, i);
        memset(a->base + start, CANARY, (size_t)(canary_end(a, c, i) - start));
    }
    for (int i = 0; i < c->buffer_count; i++)
        fill_buffer(arena_buffer(a, i), &c->buffers[i]);
    for (int i = 0; i < c->output_count; i++)
        change_poison_that_is_right(a, c, &c->outputs[i]);
    return true;
}

static _Noreturn void die_for_room(const arena *a)
{
    die("cannot map %lld MiB of shared memory: %s", (long long)(a->size >> 20), strerror(errno));
}

void arena_lay(arena *a, const test_call *c)
{
    if (!arena_try_lay(a, c))
        die_for_room(a);
}

void arena_repeat(arena *a, int64_t copies)
{
    int64_t size = a->size;
    if (!reserve(a, copies * size, false))
        die_for_room(a);
    for (int64_t copy = 1; copy < copies; copy++)
        memcpy(a->base + copy * size, a->base, (size_t)size);
}

static void transfer(const arena *a, const view *v, char *elements, bool into_arena)
{
    int64_t width = v->type->width;
    for (view_row row = first_row(v); row.start < v->count; next_row(&row)) {
        char *first = (char *)arena_buffer(a, v->buffer) + row.offset * width;
        int64_t run = row.stride == 1 ? row.length : 1;
        for (int64_t i = 0; i < row.length; i += run) {
            char *inside = first + i * row.stride * width;
            char *outside = elements + (row.start + i) * width;
            memcpy(into_arena ? inside : outside, into_arena ? outside : inside,
                   (size_t)(run * width));
        }
    }
}

void arena_gather(const arena *a, const view *v, void *elements)
{
    transfer(a, v, elements, false);
}

void arena_scatter(const arena *a, const view *v, const void *elements)
{
    transfer(a, v, (char *)elements, true);
}

/* As fill_range(), of a row with gaps, and without a division for each element. */
static void fill_row(char *memory, const buffer *b, const view_row *row)
{
    const element_type type = *b->type;
    int64_t period = b->contents.count, phase = row->offset % period, step = row->stride % period;
    for (int64_t i = 0; i < row->length; i++) {
        element_store(&type, memory, row->offset + i * row->stride,
                      element_load(&type, b->contents.data, phase));
        phase += phase + step < period ? step : step - period;
    }
}

void arena_restore(const arena *a, const test_call *c, const view *v)
{
    const buffer *b = &c->buffers[v->buffer];
    char *memory = arena_buffer(a, v->buffer);
    for (view_row row = first_row_in_memory(v); row.start < v->count; next_row(&row)) {
        if (row.stride == 1 && b->patch_count == 0)
            fill_range(memory, b, row.offset, row.offset + row.length);
        else if (b->contents.data)
            fill_row(memory, b, &row);
        else
            for (int64_t i = 0, at = row.offset; i < row.length; i++, at += row.stride)
                element_store(b->type, memory, at, buffer_initial(b, at));
    }
}

/* The first of `count` bytes that differs from the repeated `unit`, or -1. */
static int64_t first_difference(const char *bytes, int64_t count, const void *unit, int64_t size)
{
    int64_t head = smaller(count, size);
    if (memcmp(bytes, unit, (size_t)head) == 0 &&
        memcmp(bytes, bytes + head, (size_t)(count - head)) == 0)
        return -1;
    int64_t at = 0;
    while (at < count - 1 && bytes[at] == ((const char *)unit)[at % size])
        at++;
    return at;
}

/* Clears the patches, after which every page that exists must be zero. */
static int64_t change_among_holes(const arena *a, const buffer *b, int64_t start)
{
    for (const struct patch *p = b->patches; p < b->patches + b->patch_count; p++) {
        int64_t at = p->offset * b->type->width, size = p->contents.count * b->type->width;
        int64_t change = first_difference(a->base + start + at, size, p->contents.data, size);
        if (change >= 0)
            return at + change;
        memset(a->base + start + at, 0, (size_t)size);
    }
    int64_t first = a->start + start, end = first + bytes_of(b);
    for (int64_t data = first, hole;
         (data = lseek(a->descriptor, data, SEEK_DATA)) >= 0 && data < end; data = hole) {
        hole = smaller(lseek(a->descriptor, data, SEEK_HOLE), end);
        int64_t change = first_difference(a->base + (data - a->start), hole - data, "", 1);
        if (change >= 0)
            return data - first + change;
    }
    return -1;
}

static int64_t change_in_buffer(const arena *a, const buffer *b, int64_t start)
{
    if (b->patch_count > 0)
        return change_among_holes(a, b, start);
    if (!b->contents.data)
        return first_difference(a->base + start, bytes_of(b), &(uint8_t){POISON}, 1);
    return first_difference(a->base + start, bytes_of(b), b->contents.data,
                            b->contents.count * b->type->width);
}

bool arena_find_change(const arena *a, const test_call *c, stray_write *found)
{
    for (int i = 0; i < c->buffer_count; i++) {
        *found = (stray_write){i, change_in_buffer(a, &c->buffers[i], a->at[i])};
        if (found->byte >= 0)
            return true;
    }
    for (int i = 0; c->buffer_count > 0 && i <= c->buffer_count; i++) {
        int64_t start = canary_start(a, c, i), size = canary_end(a, c, i) - start;
        int64_t change = first_difference(a->base + start, size, &(uint8_t){CANARY}, 1);
        if (change >= 0) {
            int nearest = i == 0 || (i < c->buffer_count && change > size / 2) ? i : i - 1;
            *found = (stray_write){nearest, start + change - a->at[nearest]};
            return true;
        }
    }
    return false;
}
