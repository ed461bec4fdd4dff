#include "harness/base/text.h"

#include "harness/base/json.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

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

char *read_text_file(const char *path, size_t most_mebibytes)
{
    size_t most = most_mebibytes << 20;
    FILE *file = fopen(path, "re");
    char *text = allocate(most + 1, 1);
    size_t size = file ? fread(text, 1, most + 1, file) : 0;
    if (!file || ferror(file))
        die("cannot read %s: %s", path, strerror(errno));
    fclose(file);
    if (size > most)
        die("%s is larger than the limit of %zu MiB", path, most_mebibytes);
    if (strlen(text) < size)
        die("%s is not UTF-8 text; if it was saved as UTF-16, save it again", path);
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0)
        memmove(text, text + 3, size - 2);
    return text;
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
