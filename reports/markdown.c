/* The summary for a CI job's page. */
#include "harness/bench/scores.h"
#include "reports/page.h"

#include <ctype.h>

enum {
    MOST_FAILURES = 20
};

/* Markdown takes any punctuation after a backslash literally. */
static void print_literal(FILE *stream, const char *text)
{
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        fprintf(stream, "%s%c", ispunct(*c) ? "\\" : "", *c < ' ' ? ' ' : *c);
}

static void print_score(FILE *stream, const json_t *check)
{
    fputs("| ", stream);
    print_literal(stream, text_at(check, "label"));
    fprintf(stream, "%s%s%s | ", flag_at(check, "emulated") ? " (emulated)" : "",
            flag_at(json_object_get(check, "selection"), "quick") ? " (quick subset)" : "",
            is_incomplete(check) ? " **(incomplete)**" : "");
    print_literal(stream, text_at(check, "port_version"));
    tally t = tally_cases(check, NULL, NULL, NULL);
    for (int s = 0; s < STANDING_COUNT; s++)
        fprintf(stream, " | %lld", (long long)t.counts[s]);
    fputs(" |\n", stream);
}

/* One case for each clause that failures are grouped under. */
static void print_failures(FILE *stream, const json_t *check)
{
    json_t *groups = json_object();
    FOR_EACH (each, json_object_get(check, "cases")) {
        const char *group = text_at(each, "group");
        if (standing_of(each) != FAILED || json_object_get(groups, group) ||
            json_object_size(groups) == MOST_FAILURES)
            continue;
        fputs(json_object_size(groups) ? "- " : "\n- ", stream);
        json_object_set_new(groups, group, json_true());
        const json_t *example = smallest_deviation(check, group);
        json_t *line = formatted("%s, under %s, as in %s: %s", text_at(check, "label"), group,
                                 text_at(example, "id"), text_at(example, "message"));
        print_literal(stream, text_of(line));
        fputc('\n', stream);
        json_decref(line);
    }
    json_decref(groups);
}

static void print_warnings(FILE *stream, const json_t *check)
{
    json_t *warnings = warnings_about(check);
    FOR_EACH (warning, warnings) {
        if (warning_index == MOST_FAILURES)
            break;
        fputs("\n**Warning:** ", stream);
        print_literal(stream, text_of(warning));
        fputc('\n', stream);
    }
    json_decref(warnings);
}

static void print_leads(FILE *stream, const json_t *bench)
{
    if (is_incomplete(bench))
        fputs("\n**Warning:** this benchmark is incomplete.\n", stream);
    timings t = timings_arrange(bench);
    FOR_EACH (port, t.ports) {
        json_t *lead = describe_lead(&t, text_of(port));
        if (lead) {
            fputc('\n', stream);
            print_literal(stream, text_of(port));
            fprintf(stream, " %s\n", text_of(lead));
        }
        json_decref(lead);
    }
    json_t *signs = signs_of_noise(&t);
    FOR_EACH (sign, signs) {
        fputs("\n**Noisy:** ", stream);
        print_literal(stream, text_of(sign));
        fputc('\n', stream);
    }
    json_decref(signs);
    timings_release(&t);
}

void print_markdown(FILE *stream, const runs *r)
{
    fputs("## opconform\n", stream);
    if (json_array_size(r->checks) > 0) {
        fputs("\n| port | version |", stream);
        for (int s = 0; s < STANDING_COUNT; s++)
            fprintf(stream, " %s %s |", standings[s].mark, standings[s].meaning);
        fputs("\n|---|---|--:|--:|--:|--:|\n", stream);
    }
    FOR_EACH (check, r->checks)
        print_score(stream, check);
    FOR_EACH (check, r->checks)
        print_warnings(stream, check);
    FOR_EACH (check, r->checks)
        print_failures(stream, check);
    FOR_EACH (bench, r->benches)
        print_leads(stream, bench);
}
