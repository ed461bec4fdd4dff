#include "harness/judge/outcome.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    DIGEST_LENGTH = 16,
    LONGEST_CLASS = 64,
};

static const char *const lone_verdicts[] = {"pass",        "crash",   "timeout",
                                            "unsupported", "missing", NULL};
static const char *const unsafe_causes[] = {"crash", "timeout", "device", "stray", NULL};
static const char *const other_causes[] = {"accepted", "dtype", "function", "memory", "port",
                                           "refused",  "shape", "state",    "value",  NULL};

json_t *outcome_word(const json_t *finding, uint64_t digest)
{
    const char *cause = text_at(finding, "cause");
    if (!*cause)
        return json_string(has_verdict(finding, "pass") ? "ok" : text_at(finding, "verdict"));
    if (!equal(cause, "refused") && !equal(cause, "port") && !equal(cause, "device"))
        return formatted("%s=%0*" PRIx64, cause, DIGEST_LENGTH, digest);
    char class[LONGEST_CLASS + 1];
    snprintf(class, sizeof class, "%s", text_at(json_object_get(finding, "exception"), "type"));
    for (char *c = class; *c; c++)
        *c = isalnum((unsigned char)*c) ? *c : '_';
    return formatted("%s%s%s", cause, *class ? ":" : "", class);
}

bool is_unsafe_cause(const char *name)
{
    return find_name(unsafe_causes, name) >= 0;
}

bool is_cause(const char *name)
{
    return is_unsafe_cause(name) || find_name(other_causes, name) >= 0;
}

static char *cause_in(const char *word)
{
    return format("%.*s", (int)strcspn(word, "=:"), word);
}

json_t *outcome_words(const char *outcome)
{
    json_t *words = json_array();
    char *copy = format("%s", outcome + (has_prefix(outcome, "fail ") ? strlen("fail ") : 0));
    for (char *rest = copy, *word; (word = strsep(&rest, ","));)
        if (!equal(word, "ok") && !equal(word, "pass"))
            json_array_append_new(words, safe_string(word));
    free(copy);
    return words;
}

json_t *outcome_causes(const char *outcome)
{
    json_t *words = outcome_words(outcome), *causes = json_object();
    FOR_EACH (word, words) {
        char *cause = cause_in(text_of(word));
        json_object_set(causes, cause, json_true());
        free(cause);
    }
    json_decref(words);
    return causes;
}

bool outcome_is_unsafe(const char *outcome)
{
    json_t *causes = outcome_causes(outcome);
    bool unsafe = false;
    for (const char *const *cause = unsafe_causes; *cause; cause++)
        unsafe |= json_object_get(causes, *cause) != NULL;
    json_decref(causes);
    return unsafe;
}

bool any_is_unsafe(const json_t *outcomes)
{
    FOR_EACH (outcome, outcomes)
        if (outcome_is_unsafe(text_of(outcome)))
            return true;
    return false;
}

json_t *outcomes_in(const json_t *finding)
{
    json_t *outcomes = json_object_get(finding, "outcomes");
    const char *cause = text_at(finding, "cause");
    return outcomes ? json_incref(outcomes)
                    : json_pack("[o]", formatted("%s%s%s", observed_verdict(finding),
                                                 *cause ? " " : "", cause));
}

static bool is_valid_word(const char *word)
{
    char *cause = cause_in(word);
    const char *rest = word + strlen(cause);
    bool valid = is_cause(cause) || equal(word, "unsupported") || equal(word, "missing");
    free(cause);
    if (*rest == '=')
        return valid && strlen(rest + 1) == DIGEST_LENGTH &&
               strspn(rest + 1, "0123456789abcdef") == DIGEST_LENGTH;
    for (const char *c = rest + (*rest == ':'); *c; c++)
        valid &= isalnum((unsigned char)*c) || *c == '_';
    return valid;
}

bool outcome_is_valid(const char *outcome)
{
    if (!has_prefix(outcome, "fail "))
        return find_name(lone_verdicts, outcome) >= 0;
    json_t *words = outcome_words(outcome);
    bool valid = json_array_size(words) > 0;
    FOR_EACH (word, words)
        valid &= is_valid_word(text_of(word));
    json_decref(words);
    return valid;
}

bool outcome_is_judged(const char *outcome)
{
    return !has_prefix(outcome, "unsupported") && !equal(outcome, "missing");
}

bool outcome_is_spoiling(const char *outcome)
{
    return has_prefix(outcome, "fail state");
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
    char *first = outcome_without_digests(a), *second = outcome_without_digests(b);
    bool alike = equal(first, second);
    free(first);
    free(second);
    return alike;
}
