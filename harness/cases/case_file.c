#include "harness/cases/case_file.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    MOST_PATTERN_BYTES = 256 << 20,
    MOST_KEPT_BYTES = 56 << 20, /* Of all files. The golden set unpacks to 600 MiB. */
    BLOCK = 1 << 16,            /* Elements. */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* HDF5 is for one thread at a time. */

static case_file *open_files;
static int64_t kept_bytes;

static size_t block_bytes(int width)
{
    return (size_t)(BLOCK * larger(width, 1));
}

static size_t blocks_in(const struct pool *pool)
{
    return (size_t)(pool->count / BLOCK + 1);
}

/* A block that is not there cannot be read, since zeros for both input and result would pass. */
static void forget(case_file *file)
{
    for (int width = INDEX_TEXT; width <= 8; width += width + !width) {
        struct pool *pool = &file->patterns.by_width[width];
        if (mmap(pool->data, blocks_in(pool) * block_bytes(width), PROT_NONE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
            die("out of memory");
        memset(file->has_block[width], false, blocks_in(pool) * sizeof(bool));
    }
    kept_bytes -= file->read_bytes;
    file->read_bytes = 0;
}

static void hold(void *source, int change)
{
    case_file *file = source;
    pthread_mutex_lock(&lock);
    file->holds += change;
    for (case_file *other = open_files; other && kept_bytes > MOST_KEPT_BYTES; other = other->next)
        if (other != file && other->holds == 0 && other->read_bytes > 0)
            forget(other);
    if (file->holds == 0 && kept_bytes > MOST_KEPT_BYTES)
        forget(file);
    pthread_mutex_unlock(&lock);
}

static void fetch(void *source, int width, int64_t start, int64_t count)
{
    case_file *file = source;
    const struct pool *pool = &file->patterns.by_width[width];
    pthread_mutex_lock(&lock);
    for (int64_t first = start / BLOCK * BLOCK; first < start + count; first += BLOCK) {
        if (file->has_block[width][first / BLOCK])
            continue;
        char *block = (char *)pool->data + first * larger(width, 1);
        if (mprotect(block, block_bytes(width), PROT_READ | PROT_WRITE) != 0)
            die("out of memory");
        store_read(file->store, width, first, smaller(BLOCK, pool->count - first), block);
        file->has_block[width][first / BLOCK] = true;
        kept_bytes += (int64_t)block_bytes(width);
        file->read_bytes += (int64_t)block_bytes(width);
    }
    pthread_mutex_unlock(&lock);
}

void case_file_open(case_file *file, bool parses)
{
    file->store = parses ? store_open(file->path, CASE_FORMAT, CASE_VERSION)
                         : store_open_unparsed(file->path);
    file->index = json_incref(store_index(file->store));
    int64_t bytes = 0;
    for (int width = 1; width <= 8; width *= 2)
        bytes += store_count(file->store, width) * width;
    if (bytes > MOST_PATTERN_BYTES)
        die("%s: its patterns exceed the limit of %d MiB", file->path, MOST_PATTERN_BYTES >> 20);
    file->next = open_files;
    open_files = file;
    file->patterns = (pools){.fetch = fetch, .hold = hold, .source = file};
    for (int width = INDEX_TEXT; width <= 8; width += width + !width) {
        struct pool *pool = &file->patterns.by_width[width];
        pool->count = store_count(file->store, width);
        pool->data = mmap(NULL, blocks_in(pool) * block_bytes(width), PROT_NONE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pool->data == MAP_FAILED)
            die("out of memory");
        file->has_block[width] = allocate(blocks_in(pool), sizeof(bool));
    }
}

const char *case_file_text(case_file *file, size_t start, size_t length)
{
    const struct pool *text = &file->patterns.by_width[INDEX_TEXT];
    if (start > (size_t)text->count || length > (size_t)text->count - start)
        return NULL;
    fetch(file, INDEX_TEXT, (int64_t)start, (int64_t)length);
    return text->data;
}

void case_file_release(case_file *file)
{
    case_file **link = &open_files;
    while (*link && *link != file)
        link = &(*link)->next;
    *link = *link ? file->next : NULL;
    kept_bytes -= file->read_bytes;
    json_decref(file->index);
    if (file->store)
        store_close(file->store);
    else
        pools_release(&file->patterns);
    for (int width = 0; file->store && width <= 8; width++) {
        const struct pool *pool = &file->patterns.by_width[width];
        if (pool->data)
            munmap(pool->data, blocks_in(pool) * block_bytes(width));
        free(file->has_block[width]);
    }
    free(file->path);
}
