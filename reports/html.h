/* The page is a libxml2 tree, so whatever is put in it stays text. */
#ifndef REPORTS_HTML_H
#define REPORTS_HTML_H

#include "harness/base/json.h"

#include <libxml/HTMLtree.h>

/* Each appends an element to `parent` and returns it. `class` may be NULL. */
xmlNodePtr html_add(xmlNodePtr parent, const char *tag, const char *class);
xmlNodePtr html_text(xmlNodePtr parent, const char *tag, const char *class, const char *format, ...)
    PRINTF_LIKE(4);

/* The same, with a text whose reference it takes. */
xmlNodePtr html_take(xmlNodePtr parent, const char *tag, const char *class, json_t *text);

/* A table that scrolls sideways on a narrow screen. */
xmlNodePtr html_table(xmlNodePtr parent, const char *class);

/* Takes the reference to `value`. */
void html_set(xmlNodePtr element, const char *attribute, json_t *value);

#endif
