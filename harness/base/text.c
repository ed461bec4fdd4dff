#include "harness/base/text.h"

#include "harness/base/json.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char byte_order_mark[] = "\xef\xbb\xbf";

FILE *text_begin(text_builder *text)
{
    text->stream = open_memstream(&text->bytes, &text->size);
    if (!text->stream)
        die("out of memory");
    return text->stream;
}

json_t *text_end(text_builder *text)
{
    if (fclose(text->stream) != 0)
        die("out of memory");
    json_t *string = safe_string(text->bytes);
    free(text->bytes);
    return string;
}

static int line_at(const char *text, size_t position)
{
    int line = 1;
    for (size_t i = 0; i < position; i++)
        line += text[i] == '\n';
    return line;
}

char *read_text_file(const char *path, size_t most_mebibytes)
{
    size_t most = most_mebibytes << 20;
    FILE *file = fopen(path, "re");
    struct stat status;
    if (!file || fstat(fileno(file), &status) != 0)
        die("cannot read %s: %s", path, strerror(errno));
    char *text = NULL;
    size_t size = 0, room = (size_t)status.st_size; /* A pipe has no size, and so it may grow. */
    for (; room <= most;
         room = size <= most ? (size_t)smaller(2 * (int64_t)size, (int64_t)most) : size) {
        text = reallocate(text, room + 2, 1);
        size += fread(text + size, 1, room + 1 - size, file);
        if (size <= room)
            break;
    }
    if (ferror(file))
        die("cannot read %s: %s", path, strerror(errno));
    fclose(file);
    if (room > most)
        die("%s is larger than the limit of %zu MiB", path, most_mebibytes);
    text[size] = '\0';
    if (strlen(text) < size)
        die("%s, line %d: it is not UTF-8 text; if it was saved as UTF-16, save it again", path,
            line_at(text, strlen(text)));
    if (has_prefix(text, byte_order_mark))
        memmove(text, text + 3, size - 2);
    return text;
}

char *next_line(char **rest, int *number)
{
    while (**rest) {
        char *line = *rest, *end = line + strcspn(line, "\r\n");
        *rest = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        ++*number;
        line += has_prefix(line, byte_order_mark) ? 3 : 0; /* Files may have been joined. */
        line += strspn(line, " \t");
        while (end > line && strchr(" \t", end[-1]))
            end--;
        *end = '\0';
        if (*line && *line != '#')
            return line;
    }
    return NULL;
}

bool next_part(char **part, char **rest, const char *separator)
{
    if (!*rest)
        return false;
    char *end = strstr(*rest, separator);
    free(*part);
    *part = format("%.*s", (int)(end ? (size_t)(end - *rest) : strlen(*rest)), *rest);
    *rest = end ? end + strlen(separator) : NULL;
    return true;
}

void print_shell_word(FILE *stream, const char *word)
{
    bool plain = *word != '\0';
    for (const char *c = word; *c; c++)
        plain &= isalnum((unsigned char)*c) || strchr("_-+.,/:=@", *c);
    if (plain) {
        fprintf(stream, " %s", word);
        return;
    }
    fputs(" '", stream);
    for (const char *c = word; *c; c++) {
        if (*c == '\'')
            fputs("'\\'", stream);
        fputc(*c, stream);
    }
    fputc('\'', stream);
}

void print_wrapped(FILE *stream, const char *prefix, const char *text)
{
    size_t room = 100 - strlen(prefix);
    while (*text) {
        size_t length = strcspn(text, "\n");
        const char *space = length > room ? memrchr(text, ' ', room + 1) : NULL;
        if (space)
            length = (size_t)(space - text);
        fprintf(stream, "%s%.*s\n", prefix, (int)length, text);
        text += length + (text[length] != '\0');
    }
}
