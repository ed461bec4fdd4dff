#include "harness/base/braces.h"

#include <string.h>

enum {
    MOST_PATTERNS = 200000, /* A draft may need one for each golden case. */
    MOST_BRACES = 8,
};

typedef struct {
    json_t *patterns;
    size_t *total;
    problem *problem;
} expansion;

static bool expand(const expansion *e, const char *pattern, int depth)
{
    size_t head = strcspn(pattern, "{}");
    if (!pattern[head]) {
        json_array_append_new(e->patterns, safe_string(pattern));
        return ++*e->total <= MOST_PATTERNS ||
               REJECT(e->problem, "there are more than %d patterns", MOST_PATTERNS);
    }
    const char *close = pattern + head + 1 + strcspn(pattern + head + 1, "{}");
    if (pattern[head] != '{' || *close != '}' || depth == MOST_BRACES)
        return REJECT(e->problem, "braces must be in pairs, at most %d, and not nested",
                      MOST_BRACES);
    bool expanded = true;
    for (const char *choice = pattern + head + 1; expanded && choice <= close;) {
        size_t length = strcspn(choice, ",}");
        AUTO_FREE char *one =
            format("%.*s%.*s%s", (int)head, pattern, (int)length, choice, close + 1);
        expanded = expand(e, one, depth + 1);
        choice += length + 1;
    }
    return expanded;
}

bool expand_braces(const char *pattern, json_t *patterns, size_t *total, problem *p)
{
    return expand(&(expansion){patterns, total, p}, pattern, 0);
}
