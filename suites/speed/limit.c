/* A limit that skipped some of its lines would be too high, and nothing else judges it. */
#include "backends/limit_loops.h"
#include "suites/support/support.h"

#include <stdlib.h>
#include <string.h>

enum {
    LINE = 64,
    UNTOUCHED = 0x80,
};

/* The lines that are read, updated and written. The last is large enough to be handed out. */
static const int64_t mixes[][3] = {
    {1000, 0, 1000}, {3001, 0, 750}, {0, 0, 517}, {0, 777, 0}, {129, 2000, 33}, {200001, 9, 100003},
};

/* With a line on either side that must stay as it is. */
static line_range lines_of(int64_t count, int byte)
{
    char *memory = aligned_alloc(LINE, (size_t)(count + 2) * LINE);
    memset(memory, UNTOUCHED, (size_t)(count + 2) * LINE);
    memset(memory + LINE, byte, (size_t)count * LINE);
    return (line_range){memory + LINE, count};
}

static int64_t count_bytes(line_range range, int byte)
{
    int64_t count = 0;
    for (int64_t i = -LINE; i < (range.count + 1) * LINE; i++)
        count += range.data[i] == (char)byte;
    return count;
}

static void release(limit_job job)
{
    free(job.read.data - LINE);
    free(job.updated.data - LINE);
    free(job.written.data - LINE);
}

START_TEST(writes_every_line_and_no_other)
{
    for (int i = 0; i < 2 * COUNT_OF(mixes); i++) {
        const int64_t *mix = mixes[i / 2];
        limit_job job = {lines_of(mix[0], 1), lines_of(mix[1], 1), lines_of(mix[2], UNTOUCHED)};
        limit_move(job, _i, 1 + i % 2);
        ck_assert_int_eq(count_bytes(job.written, UNTOUCHED), 2 * LINE);
        ck_assert_int_eq(count_bytes(job.updated, 1), mix[1] * LINE);
        release(job);
    }
}
END_TEST

START_TEST(updates_every_line)
{
    limit_job job = {lines_of(9001, 1), lines_of(1234, 2), lines_of(0, 0)};
    limit_move(job, _i, 2);
    ck_assert_int_eq(count_bytes(job.updated, 3), job.updated.count * LINE);
    release(job);
}
END_TEST

START_TEST(reads_every_line)
{
    for (int64_t marked = 0, count = 301; marked < count; marked++) {
        limit_job job = {lines_of(count, 0), lines_of(0, 0), lines_of(count, 0)};
        job.read.data[marked * LINE + marked % LINE] = 1;
        limit_move(job, _i, 1);
        ck_assert_int_gt(count_bytes(job.written, 1), 0);
        release(job);
    }
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = start_suite("limit", &tests);
    tcase_add_loop_test(tests, writes_every_line_and_no_other, 0, LIMIT_METHODS);
    tcase_add_loop_test(tests, updates_every_line, 0, LIMIT_METHODS);
    tcase_add_loop_test(tests, reads_every_line, 0, LIMIT_METHODS);
    return suite;
}
