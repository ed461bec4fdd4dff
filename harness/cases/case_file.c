#include "harness/cases/case_file.h"

#include <stdlib.h>

enum {
    MOST_PATTERN_BYTES = 256 << 20,
    BLOCK = 1 << 16, /* Elements. */
};

static void fetch(void *source, int width, int64_t start, int64_t count)
{
    case_file *file = source;
    const struct pool *pool = &file->patterns.by_width[width];
    for (int64_t first = start / BLOCK * BLOCK; first < start + count; first += BLOCK) {
        if (!file->has_block[width][first / BLOCK]) {
            store_read(file->store, width, first, smaller(BLOCK, pool->count - first),
                       (char *)pool->data + first * larger(width, 1));
            file->has_block[width][first / BLOCK] = true;
        }
    }
}

void case_file_open(case_file *file, bool parses)
{
    file->store = parses ? store_open(file->path, CASE_FORMAT, CASE_VERSION)
                         : store_open_unparsed(file->path);
    int64_t bytes = 0;
    for (int width = 1; width <= 8; width *= 2)
        bytes += store_count(file->store, width) * width;
    if (bytes > MOST_PATTERN_BYTES)
        die("%s: its patterns exceed the limit of %d MiB", file->path, MOST_PATTERN_BYTES >> 20);
    file->patterns = (pools){.fetch = fetch, .source = file};
    for (int width = INDEX_TEXT; width <= 8; width += width + !width) {
        int64_t count = store_count(file->store, width);
        file->patterns.by_width[width] =
            (struct pool){allocate((size_t)count, (size_t)larger(width, 1)), count};
        file->has_block[width] = allocate((size_t)(count / BLOCK + 1), sizeof(bool));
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
    if (file->store)
        store_close(file->store);
    for (int width = 0; width <= 8; width++)
        free(file->has_block[width]);
    pools_release(&file->patterns);
    free(file->path);
}
