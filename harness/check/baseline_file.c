/* Every line stands alone and starts with its keyword, so that files can be joined by cat or sort.
 * "selection" sorts last, which tells a whole file from one that was cut short. */
#include "harness/base/digest.h"
#include "harness/check/baseline.h"

#include <stdlib.h>

enum {
    LONGEST_LINE = 1 << 20,
};

static const char header[] = "baseline version 1";

typedef struct {
    baseline *baseline;
    const case_set *set;
    bool is_partial_set;
    int number;
    problem *problem;
} reader;

baseline *baseline_create(void)
{
    baseline *b = allocate(1, sizeof *b);
    *b = (baseline){.edition = 1,
                    .cases = json_object(),
                    .numbers = json_object(),
                    .flaky = json_object(),
                    .ports = json_object(),
                    .processors = json_object(),
                    .selections = json_object()};
    return b;
}

void baseline_free(baseline *b)
{
    json_decref(b->cases);
    json_decref(b->numbers);
    json_decref(b->flaky);
    json_decref(b->options);
    json_decref(b->ports);
    json_decref(b->processors);
    json_decref(b->selections);
    free(b);
}

/* Cuts the first word off `rest`. */
static const char *next_word(char **rest)
{
    char *word = *rest, *end = word + strcspn(word, " \t");
    *rest = end + strspn(end, " \t");
    *end = '\0';
    return word;
}

static bool is_unknown_case(const reader *r, const char *id)
{
    if (!r->set || case_with_id(r->set, id))
        return false;
    AUTO_FREE char *operation = format("%.*s/*", (int)strcspn(id, "/"), id);
    size_t count;
    cases_that_may_match(r->set, operation, &count);
    return count > 0 || !r->is_partial_set;
}

static bool parse_case(const reader *r, char *rest)
{
    const char *id = next_word(&rest);
    if (!is_plain_name(id) || is_unknown_case(r, id))
        return REJECT(
            r->problem, "there is no case \"%.200s\"%s", id,
            r->set && r->set->declarations->is_users
                ? "; if its declaration has changed, remove the baseline and save a new one"
                : "");
    FOR_EACH_PART (outcome, rest, BAR)
        if (!outcome_is_valid(outcome) && !equal(outcome, "unsupported required"))
            return REJECT(r->problem, "\"%.60s\" is not an outcome", outcome);
    member_or(r->baseline->numbers, id, json_integer(r->number));
    return equal(text_of(member_or(r->baseline->cases, id, json_string(rest))), rest) ||
           REJECT(r->problem, "%s has another outcome in an earlier line", id);
}

static bool parse_flaky(const reader *r, char *rest)
{
    const char *glob = next_word(&rest);
    for (const char *c = glob; *c; c++)
        if (*c < '!' || *c > '~')
            return REJECT(r->problem, "a pattern must be ASCII");
    if (!*rest)
        return REJECT(r->problem, "flaky needs a pattern, and the causes that come and go");
    while (*rest) {
        const char *word = next_word(&rest);
        int why = find_name(cause_names, word);
        if (why < 0 || 1U << why & UNJUDGED_CAUSES)
            return REJECT(r->problem, "\"%.40s\" is not a cause of failure", word);
        add_flaky_causes(r->baseline->flaky, glob, 1U << why);
    }
    return json_object_size(r->baseline->flaky) <= MOST_FLAKY_LINES ||
           REJECT(r->problem, "there are more than %d flaky patterns", MOST_FLAKY_LINES);
}

static json_t *parse_object(const reader *r, const char *text)
{
    json_error_t error;
    json_t *object = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    if (json_is_object(object))
        return object;
    describe_problem(r->problem, "it must hold a JSON object%s%s", object ? "" : ": ",
                     object ? "" : error.text);
    json_decref(object);
    return NULL;
}

static bool parse_options(const reader *r, const char *text)
{
    json_t *options = parse_object(r, text);
    json_auto_t *earlier = r->baseline->options;
    if (!options)
        return false;
    bool agrees = !earlier || json_equal(earlier, options);
    r->baseline->options = options;
    return agrees || REJECT(r->problem, "it was saved with other port options than the rest");
}

static bool parse_edition(const reader *r, const char *text)
{
    AUTO_FREE char *line = format("edition %s", text);
    int edition = 0;
    parse_edition_line(line, &edition, r->problem);
    r->baseline->edition = (int)larger(r->baseline->edition, edition);
    return edition > 0;
}

static bool keep_text(const reader *r, json_t *lines, const char *text)
{
    return json_object_set(lines, text, json_true()) == 0 || REJECT(r->problem, "it is not UTF-8");
}

static bool parse_line(const reader *r, const char *keyword, char *rest)
{
    if (strlen(rest) > LONGEST_LINE)
        return REJECT(r->problem, "it is longer than %d MiB", LONGEST_LINE >> 20);
    if (equal(keyword, "baseline"))
        return equal(rest, "version 1") ||
               REJECT(r->problem, "it says \"%.40s\", and this opconform reads version 1", rest);
    if (equal(keyword, "case"))
        return parse_case(r, rest);
    if (equal(keyword, "edition"))
        return parse_edition(r, rest);
    if (equal(keyword, "flaky"))
        return parse_flaky(r, rest);
    if (equal(keyword, "options"))
        return parse_options(r, rest);
    if (equal(keyword, "port"))
        return keep_text(r, r->baseline->ports, rest);
    if (equal(keyword, "processor"))
        return keep_text(r, r->baseline->processors, rest);
    if (!equal(keyword, "selection"))
        return REJECT(r->problem,
                      "it starts with \"%.40s\", not with case, edition, flaky, options, port, "
                      "processor or selection",
                      keyword);
    json_t *object = parse_object(r, rest);
    json_decref(object);
    return object && keep_text(r, r->baseline->selections, rest);
}

bool baseline_parse(baseline *b, const char *text, const case_set *set, bool is_partial_set,
                    problem *p)
{
    reader r = {b, set, is_partial_set, 0, p};
    AUTO_FREE char *copy = format("%s", text);
    char *rest = copy, *line;
    bool sound = true, has_header = false, has_options = false, is_open = false;
    while (sound && (line = next_line(&rest, &r.number))) {
        const char *keyword = next_word(&line);
        bool is_header = equal(keyword, "baseline");
        if (!has_header && !is_header)
            sound = REJECT(p, "it is not a baseline, which starts with \"%s\"", header);
        else if (is_header && is_open)
            sound = REJECT(p, "the baseline before this one is cut short");
        else
            sound = parse_line(&r, keyword, line);
        has_header = true;
        has_options |= equal(keyword, "options");
        is_open = equal(keyword, "selection") ? false : is_open || !is_header;
    }
    if (sound && (is_open || !has_options))
        sound = REJECT(p, "it is %s: a baseline ends with its options, port and selection",
                       has_header ? "cut short" : "empty");
    if (!sound)
        describe_problem(p, "line %d: %s", (int)larger(r.number, 1), p->text);
    return sound;
}

/* After its key, a line has the member's outcomes or causes, if it has any. */
static void print_lines(FILE *stream, const char *keyword, const json_t *members)
{
    json_auto_t *keys = sorted_keys(members);
    FOR_EACH (key, keys) {
        json_t *value = json_object_get(members, text_of(key));
        json_auto_t *causes = causes_as_text((cause_set)json_integer_value(value), " ");
        fprintf(stream, "%s %s%s%s%s\n", keyword, text_of(key), json_is_true(value) ? "" : " ",
                text_of(value), text_of(causes));
    }
}

json_t *baseline_text(const baseline *b)
{
    text_builder text;
    FILE *stream = text_begin(&text);
    fprintf(stream, "%s\n", header);
    print_lines(stream, "case", b->cases);
    fprintf(stream, "edition %d\n", b->edition);
    print_lines(stream, "flaky", b->flaky);
    fputs("options ", stream);
    json_dumpf(b->options, stream, JSON_SORT_KEYS);
    fputc('\n', stream);
    print_lines(stream, "port", b->ports);
    print_lines(stream, "processor", b->processors);
    print_lines(stream, "selection", b->selections);
    return text_end(&text);
}

uint64_t baseline_digest(const baseline *b)
{
    json_auto_t *text = baseline_text(b);
    uint64_t digest = 0;
    digest_add_text(&digest, text_of(text));
    return digest;
}
