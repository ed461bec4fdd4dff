#include "harness/judge/outcome.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum {
    DIGEST_LENGTH = 16,
    LONGEST_CLASS = 64,
};

const char *const cause_names[] = {
    "",        "accepted", "crash", "device", "dtype",   "function",    "memory", "missing", "port",
    "refused", "shape",    "state", "stray",  "timeout", "unsupported", "value",  NULL};

json_t *causes_as_text(cause_set causes, const char *separator)
{
    text_builder text;
    FILE *stream = text_begin(&text);
    for (cause_set rest = causes; rest; rest &= rest - 1)
        fprintf(stream, "%s%s", rest == causes ? "" : separator, cause_names[__builtin_ctz(rest)]);
    return text_end(&text);
}

char *outcome_word(failure_cause why, const char *exception_class, uint64_t digest)
{
    if (why != CAUSE_REFUSED && why != CAUSE_PORT && why != CAUSE_DEVICE)
        return format("%s=%0*" PRIx64, cause_names[why], DIGEST_LENGTH, digest);
    char class[LONGEST_CLASS + 1];
    snprintf(class, sizeof class, "%s", exception_class);
    for (char *c = class; *c; c++)
        *c = isalnum((unsigned char)*c) ? *c : '_';
    return format("%s%s%s", cause_names[why], *class ? ":" : "", class);
}

const char *words_of(const char *outcome)
{
    return outcome + (has_prefix(outcome, "fail ") ? strlen("fail ") : 0);
}

/* A word that names no cause has CAUSE_NONE, which nothing excuses. */
cause_set causes_in(const char *outcomes)
{
    cause_set causes = 0;
    FOR_EACH_PART (outcome, outcomes, BAR) {
        FOR_EACH_PART (word, words_of(outcome), ",") {
            if (equal(word, "ok") || equal(word, "pass"))
                continue;
            word[strcspn(word, "=:")] = '\0';
            causes |= 1U << larger(CAUSE_NONE, find_name(cause_names, word));
        }
    }
    return causes;
}

static bool is_valid_word(const char *word)
{
    const char *rest = word + strcspn(word, "=:");
    bool valid = !strchr(word, ' ') &&
                 !(causes_in(word) & (1U << CAUSE_NONE | (*rest ? UNJUDGED_CAUSES : 0)));
    if (*rest == '=')
        return valid && strlen(rest + 1) == DIGEST_LENGTH &&
               strspn(rest + 1, "0123456789abcdef") == DIGEST_LENGTH;
    for (const char *c = rest + (*rest == ':'); *c; c++)
        valid &= isalnum((unsigned char)*c) || *c == '_';
    return valid;
}

bool outcome_is_valid(const char *outcome)
{
    static const char *const lone[] = {"pass", "crash", "timeout", "unsupported", "missing", NULL};
    if (!has_prefix(outcome, "fail "))
        return find_name(lone, outcome) >= 0;
    FOR_EACH_PART (word, words_of(outcome), ",")
        if (!is_valid_word(word))
            return false;
    return causes_in(outcome) != 0;
}

bool outcome_is_judged(const char *outcome)
{
    return !has_prefix(outcome, "unsupported") && !equal(outcome, "missing");
}

bool outcome_is_spoiling(const char *outcome)
{
    return has_prefix(outcome, "fail state");
}

bool has_only_causes(const char *outcome, cause_set allowed)
{
    return !((outcome_is_spoiling(outcome) ? 1U << CAUSE_STATE : causes_in(outcome)) & ~allowed);
}

char *outcome_without_digests(const char *outcome)
{
    char *short_form = format("%s", outcome), *end = short_form;
    for (const char *c = outcome; *c;) {
        if (*c == '=')
            c += strcspn(c, ",");
        else
            *end++ = *c++;
    }
    *end = '\0';
    return short_form;
}

bool outcomes_are_alike(const char *a, const char *b)
{
    AUTO_FREE char *first = outcome_without_digests(a), *second = outcome_without_digests(b);
    return equal(first, second);
}

bool lists_outcome(const char *list, const char *outcome)
{
    FOR_EACH_PART (each, list, BAR)
        if (equal(each, outcome))
            return true;
    return false;
}

void add_outcome(char **list, const char *outcome)
{
    if (lists_outcome(*list, outcome))
        return;
    AUTO_FREE char *old = *list;
    size_t before = 0;
    FOR_EACH_PART (each, old, BAR)
        before += strcmp(each, outcome) < 0 ? strlen(each) + strlen(BAR) : 0;
    *list = !old ? format("%s", outcome)
            : before > strlen(old)
                ? format("%s" BAR "%s", old, outcome)
                : format("%.*s%s" BAR "%s", (int)before, old, outcome, old + before);
}

json_t *outcomes_in(const json_t *entry)
{
    json_t *outcomes = json_object_get(entry, "outcomes");
    const char *why = text_at(entry, "cause");
    return outcomes ? json_incref(outcomes)
                    : json_pack("[o]",
                                formatted("%s%s%s", observed_verdict(entry), *why ? " " : "", why));
}

bool any_is_unsafe(const json_t *outcomes)
{
    FOR_EACH (outcome, outcomes)
        if (causes_in(text_of(outcome)) & UNSAFE_CAUSES)
            return true;
    return false;
}
