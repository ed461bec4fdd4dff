/* The memory that the command shares with its workers. A call's buffers lie in it, between
 * canaries. */
#ifndef HARNESS_ARENA_H
#define HARNESS_ARENA_H

#include "harness/cases/call.h"

enum {
    CANARY = 0xc7
};

typedef struct {
    int descriptor;
    char *kept; /* The start of the file. Its pages are reused, because new ones are slow to get. */
    int64_t kept_size;

    char *base;              /* The current call's memory, */
    int64_t start, size;     /* and where that is in the file, canaries included. */
    int64_t at[MAX_BUFFERS]; /* Where its buffers start. */
} arena;

static inline bool arena_has_holes(const arena *a)
{
    return a->base != a->kept;
}

void arena_open(arena *a);
void arena_close(arena *a);

/* Sets the memory to what it must hold before the call. False if the system has no room for it. */
bool arena_try_lay(arena *a, const test_call *c);

/* The same, for a call that cannot be left out. */
void arena_lay(arena *a, const test_call *c);

/* Follows the memory that was laid, which has no holes, with more copies of it. */
void arena_repeat(arena *a, int64_t copies);

/* Gives the pages back to the system. */
void arena_trim(const arena *a);

static inline void *arena_buffer(const arena *a, int number)
{
    return a->base + a->at[number];
}

/* Copies a view's elements out of the arena in row-major order, or into it. */
void arena_gather(const arena *a, const view *v, void *elements);
void arena_scatter(const arena *a, const view *v, const void *elements);

/* Sets a view back to its initial contents. */
void arena_restore(const arena *a, const test_call *c, const view *v);

typedef struct {
    int buffer;   /* The nearest. */
    int64_t byte; /* From that buffer's start. It may lie outside the buffer. */
} stray_write;

/* Looks for a byte that differs from its initial value. It may spoil the memory as it goes. */
bool arena_find_change(const arena *a, const test_call *c, stray_write *found);

#endif
