/* Exit statuses, fatal errors, and allocation that cannot fail. */
#ifndef HARNESS_BASE_H
#define HARNESS_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    EXIT_FAILED = 1,
    EXIT_UNUSABLE = 2,
    EXIT_CANNOT_RUN = 77,
};

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

/* One line on standard error. */
void note(const char *format, ...) PRINTF_LIKE(1);

/* Print one line and exit; die() with EXIT_UNUSABLE. */
_Noreturn void quit(int status, const char *format, ...) PRINTF_LIKE(2);
#define die(...) quit(EXIT_UNUSABLE, __VA_ARGS__)

/* Zeroed. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *reallocate(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *format(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

/* For a pointer that is freed at the end of its block, as a json_auto_t is released there. */
#define AUTO_FREE __attribute__((cleanup(free_pointer)))
void free_pointer(void *address);

bool equal(const char *a, const char *b);
bool has_prefix(const char *text, const char *prefix);
bool has_suffix(const char *text, const char *suffix);

/* The position of `name` in a NULL-terminated list, or -1. */
int find_name(const char *const names[], const char *name);

/* Seconds on a clock that never jumps. */
double now(void);

/* Why a parser refused its input. */
typedef struct {
    char text[512];
} problem;

void describe_problem(problem *p, const char *format, ...) PRINTF_LIKE(2);
#define REJECT(p, ...) (describe_problem(p, __VA_ARGS__), false)

/* For "%zu case%s". */
static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static inline int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

#endif
