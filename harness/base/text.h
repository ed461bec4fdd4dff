/* Reading, building and printing text. */
#ifndef HARNESS_TEXT_H
#define HARNESS_TEXT_H

#include "harness/base/base.h"

#include <jansson.h>
#include <stdio.h>

typedef struct {
    char *bytes;
    size_t size;
    FILE *stream;
} text_builder;

FILE *text_begin(text_builder *text);
json_t *text_end(text_builder *text);

/* A whole file, less a byte-order mark, for the caller to free. One that cannot be read, is too
 * large or is not text is fatal. */
char *read_text_file(const char *path, size_t most_mebibytes);

/* Cuts the next line off `rest`, without blanks at its ends, and counts it in `number`. Passes over
 * blank lines and comments. NULL at the end. */
char *next_line(char **rest, int *number);

/* Declares `part`: a copy of each piece of `text` between separators. NULL has no pieces. */
// NOLINTBEGIN(bugprone-macro-parentheses): `part` is a name to declare.
#define FOR_EACH_PART(part, text, separator)                                                       \
    for (char *part AUTO_FREE = NULL, *part##_rest = (char *)(text);                               \
         next_part(&part, &part##_rest, separator);)
// NOLINTEND(bugprone-macro-parentheses)
bool next_part(char **part, char **rest, const char *separator);

/* Prints a space, then the word, quoted if a shell would otherwise act on it. */
void print_shell_word(FILE *stream, const char *word);

/* Breaks the text into lines of at most 100 columns where it can, each after `prefix`. */
void print_wrapped(FILE *stream, const char *prefix, const char *text);

#endif
