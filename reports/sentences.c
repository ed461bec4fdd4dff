/* What the page and the summary both say in words. */
#include "reports/runs.h"

#include "harness/base/text.h"
#include "harness/bench/scores.h"
#include "harness/check/answer.h"
#include "harness/check/problems.h"

#include <string.h>

const char *answer_word(const json_t *check)
{
    return !has_passed(check) ? "FAIL" : is_incomplete(check) ? "INCOMPLETE" : "PASS";
}

json_t *answer_sentence(const json_t *check)
{
    const char *version = text_at(check, "port_version");
    json_auto_t *answer = describe_answer(check);
    return formatted("%s%s%s%s has %s.", text_at(check, "label"), *version ? " (" : "", version,
                     *version ? ")" : "", text_of(answer));
}

static json_t *selection_options(const json_t *check)
{
    static const char *const options[] = {"filter", "clause", "exclude"};
    text_builder text;
    FILE *stream = text_begin(&text);
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        FOR_EACH (each, json_object_get(json_object_get(check, "selection"), options[i])) {
            fprintf(stream, " --%s", options[i]);
            print_shell_word(stream, text_of(each));
        }
    }
    return text_end(&text);
}

static void add_caveats_of_check(json_t *caveats, const json_t *check)
{
    json_auto_t *narrowings = narrowings_of(check), *options = selection_options(check);
    FOR_EACH (each, narrowings)
        if (equal(text_of(each), "filtered"))
            json_array_set_new(narrowings, each_index,
                               formatted("filtered by%s", text_of(options)));
    json_auto_t *list = joined(narrowings, "; ");
    if (json_array_size(narrowings) > 0)
        json_array_append_new(caveats, formatted("This run was limited: %s.", text_of(list)));
    int shards = (int)integer_at(json_object_get(check, "shard"), "count");
    int missing = (int)json_array_size(json_object_get(check, "missing_shards"));
    if (shards > 1)
        json_array_append_new(caveats,
                              formatted("It was split into %d shards, of which %d %s here.", shards,
                                        shards - missing, shards - missing == 1 ? "is" : "are"));
    json_array_append_new(caveats, version_note(check));
}

json_t *caveats_about(const json_t *run)
{
    json_t *caveats = json_array();
    if (json_object_get(run, "label")) {
        add_caveats_of_check(caveats, run);
        return caveats;
    }
    /* A benchmark's JSON has these only in its command, where an option may be cut short. */
    if (strstr(text_at(run, "command"), " --q"))
        json_array_append_new(
            caveats, json_string("The benchmark was a quick one, so its times are rough."));
    if (strstr(text_at(run, "command"), " --f"))
        json_array_append_new(caveats, json_string("The benchmark was filtered."));
    return caveats;
}

json_t *speed_headlines(const json_t *bench)
{
    json_t *headlines = json_array();
    timings t = timings_arrange(bench);
    FOR_EACH (port, t.ports) {
        json_auto_t *lead = describe_lead(&t, text_of(port));
        if (lead)
            json_array_append_new(headlines, formatted("%s %s", text_of(port), text_of(lead)));
    }
    bool has_lead = json_array_size(headlines) > 0;
    FOR_EACH (port, t.ports) {
        score large =
            score_of(&t, (scoring){text_of(port), t.most_threads, OVER_LIMIT, true, NULL});
        if (!has_lead && large.count > 0 && !equal(text_of(port), "limit"))
            json_array_append_new(
                headlines, formatted("%s runs at %.0f%% of the speed of a plain loop that moves as "
                                     "many bytes, on %d large workload%s (geometric mean).",
                                     text_of(port), 100 * large.mean, large.count,
                                     plural((size_t)large.count)));
    }
    json_auto_t *signs = signs_of_noise(&t);
    FOR_EACH (sign, signs)
        json_array_append_new(headlines, formatted("This run was noisy. %s", text_of(sign)));
    timings_release(&t);
    return headlines;
}

json_t *case_details(const json_t *entry)
{
    text_builder text;
    FILE *stream = text_begin(&text);
    fprintf(stream, "%s\n", text_at(entry, "id"));
    print_entry(stream, "", entry);
    return text_end(&text);
}

json_t *no_reproduction_sentence(const json_t *entry)
{
    const char *reason = text_at(entry, "no_reproduction");
    return formatted("There is no program that shows this without opconform, because %s.%s",
                     *reason ? reason : "the JSON has none",
                     *text_at(entry, "rerun") ? " Use the rerun command." : "");
}
