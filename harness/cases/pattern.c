#include "harness/cases/pattern.h"

#include "harness/base/text.h"

#include <fnmatch.h>
#include <stdlib.h>

static const char operation_key[] = "operation=", symptom_key[] = "symptom=";

/* A bit for each, or 0 if one is unknown. */
static unsigned symptoms_in(const char *term)
{
    unsigned listed = 0;
    bool are_known = true;
    FOR_EACH_PART (name, term + strlen(symptom_key), ",") {
        are_known &= symptom_named(name) >= 0;
        listed |= are_known ? 1U << symptom_named(name) : 0;
    }
    return are_known ? listed : 0;
}

bool pattern_has_symptom(const char *pattern)
{
    return has_prefix(pattern, symptom_key) || strstr(pattern, "&symptom=");
}

static bool term_matches(const char *term, const test_case *t)
{
    struct term parsed;
    if (*term == '+')
        return equal(term + 1, t->clause) || lists_text(t->relies, term + 1);
    if (has_prefix(term, symptom_key))
        return symptoms_are_among(t->symptoms, symptoms_in(term));
    if (!strchr(term, '='))
        return equal(term, t->clause) || fnmatch(term, t->id, 0) == 0;
    if (!t->declaration || t->call_count == 0)
        return t->call_count == 0;
    if (has_prefix(term, operation_key))
        return equal(term + strlen(operation_key), t->declaration->name);
    return term_parse(&t->declaration->vocabulary, term, strlen(term), &parsed) &&
           term_holds(parsed, &t->conditions);
}

bool pattern_matches(const char *pattern, const test_case *t)
{
    if (!strchr(pattern, '&'))
        return term_matches(pattern, t);
    char *copy = format("%s", pattern), *rest = copy;
    bool matches = true;
    while (matches && rest)
        matches = term_matches(strsep(&rest, "&"), t);
    free(copy);
    return matches;
}

static bool is_known(const char *term, const declaration *declarations)
{
    for (const declaration *d = declarations; d; d = d->next)
        if (has_prefix(term, operation_key)
                ? equal(term + strlen(operation_key), d->name)
                : term_parse(&d->vocabulary, term, strlen(term), &(struct term){0}))
            return true;
    return false;
}

bool pattern_is_sound(const char *pattern, const declaration *declarations, problem *p)
{
    char *copy = format("%s", pattern), *rest = copy;
    bool sound = true;
    for (const char *term; sound && (term = strsep(&rest, "&"));)
        sound =
            has_prefix(term, symptom_key)
                ? symptoms_in(term) ||
                      REJECT(p,
                             "\"%.80s\" names an unknown symptom; the manual's ci.md has them all",
                             term)
                : !strchr(term, '=') || is_known(term, declarations) ||
                      REJECT(p,
                             "there is no condition \"%.80s\"; `opconform list --coverage` has "
                             "them all",
                             term);
    free(copy);
    return sound;
}
