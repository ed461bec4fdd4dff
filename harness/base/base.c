#include "harness/base/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

__attribute__((format(printf, 1, 0))) static void print_line(const char *format, va_list arguments)
{
    char line[8192];
    vsnprintf(line, sizeof line, format, arguments);
    /* It may quote someone else's file, which must not reach the terminal's controls. */
    for (char *c = line; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = '?';
    fflush(stdout);
    fprintf(stderr, "opconform: %s\n", line);
}

void note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

void quit(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    /* The callers still own memory, which a leak checker at exit() may or may not still reach. */
    quick_exit(status);
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        die("out of memory for %zu x %zu bytes", count, size);
    return memory;
}

void *reallocate(void *memory, size_t count, size_t size)
{
    memory = reallocarray(memory, count ? count : 1, size);
    if (!memory)
        die("out of memory for %zu x %zu bytes", count, size);
    return memory;
}

char *format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        die("out of memory");
    return text;
}

void free_pointer(void *address)
{
    void *pointer;
    memcpy(&pointer, address, sizeof pointer);
    free(pointer);
}

bool equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

bool has_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool has_suffix(const char *text, const char *suffix)
{
    size_t length = strlen(text), wanted = strlen(suffix);
    return length >= wanted && equal(text + length - wanted, suffix);
}

int find_name(const char *const names[], const char *name)
{
    for (int i = 0; names[i]; i++)
        if (equal(names[i], name))
            return i;
    return -1;
}

double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void describe_problem(problem *p, const char *format, ...)
{
    /* Through a copy, so that a problem can be restated with more context. */
    problem stated;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(stated.text, sizeof stated.text, format, arguments);
    va_end(arguments);
    *p = stated;
}
