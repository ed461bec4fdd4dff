/* How a framework's users write a call: the templates of ports/spellings, whose format common.txt
 * describes. */
#ifndef HARNESS_SPELLINGS_H
#define HARNESS_SPELLINGS_H

#include "harness/base/json.h"

#include <stdio.h>

typedef struct {
    json_t *sections;  /* [{"name", "tags", "lines"}], in the order of the files */
    json_t *tags;      /* Those that hold, as keys. */
    json_t *variables; /* name: text */
} spellings;

/* The common templates, and then the framework's. False if it has none. Release them either way. */
bool spellings_load(spellings *s, const char *framework);
void spellings_release(spellings *s);

void spellings_tag(const spellings *s, const char *tag, bool holds);

/* Takes the reference to `text`, which is inserted as it is. */
void spellings_set(const spellings *s, const char *variable, json_t *text);

/* Makes $`name` stand for the section `other`. */
void spellings_alias(const spellings *s, const char *name, const char *other);

bool spellings_have(const spellings *s, const char *name);

/* The last section of that name whose tags hold, filled in. Empty if there is none. */
json_t *spell(const spellings *s, const char *name);

/* Prints every such section, with a blank line around those that have an indented block. */
void spell_all(FILE *stream, const spellings *s, const char *name);

#endif
