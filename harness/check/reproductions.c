/* Gives one case of each finding, and of each known deviation, a program that reproduces it. */
#include "harness/check/deviations.h"
#include "harness/check/run.h"
#include "harness/ports/launch.h"
#include "harness/ports/reproducer.h"

#include <unistd.h>

enum {
    MOST_GROUPS = 200,
    MOST_ATTEMPTS = 30,
    MOST_PROGRAMS = 5,
    RANKS = 8,
};

static bool depends_on_alignment(const json_t *group)
{
    const char *name;
    json_t *unused;
    json_object_foreach (json_object_get(group, "when"), name, unused)
        if (has_suffix(name, "alignment"))
            return true;
    return false;
}

/* Lower is better. A case of a higher level might show a convention and not the bug, a crash may be
 * luck, and a case of another clause tells less. */
static int rank_of(const json_t *group, const json_t *entry)
{
    return 4 * !equal(text_at(entry, "level"), level_names[integer_at(group, "level")]) +
           2 * !has_verdict(entry, "fail") +
           !equal(text_at(entry, "clause"), text_at(group, "clause"));
}

/* Takes the shortest program among the smallest cases of the best rank that has any. */
static void reproduce_group(reproducer *subject, const case_set *set, const json_t *group)
{
    const json_t *cases = json_object_get(group, "cases");
    json_t *best = NULL, *example = json_array_get(cases, 0);
    problem why_not = {""};
    for (int rank = 0; rank < RANKS && !best; rank++) {
        int attempts = 0, programs = 0;
        FOR_EACH (entry, cases) {
            if (rank_of(group, entry) != rank || programs >= MOST_PROGRAMS ||
                attempts++ >= MOST_ATTEMPTS)
                continue;
            example = *why_not.text || best ? example : entry;
            json_t *program =
                reproduce(subject, case_with_id(set, text_at(entry, "id")), entry,
                          depends_on_alignment(group), *why_not.text ? &(problem){""} : &why_not);
            programs += program != NULL;
            bool wins =
                program && (!best || json_string_length(program) < json_string_length(best));
            json_decref(wins ? best : program);
            best = wins ? program : best;
            example = wins ? entry : example;
        }
    }
    json_object_set_new(example, best ? "reproduction" : "no_reproduction",
                        best ? best : safe_string(why_not.text));
}

/* Takes the reference to `groups`. */
static void reproduce_groups(reproducer *subject, const case_set *set, json_t *groups)
{
    FOR_EACH (group, groups)
        if (group_index < MOST_GROUPS)
            reproduce_group(subject, set, group);
    json_decref(groups);
}

void add_reproductions(const check_run *run)
{
    const case_set *set = run->gate->set;
    const options *o = run->gate->options;
    /* A port's file may have gone during the run, and the results must still be written. */
    const char *name = o->operands[0];
    bool is_gone = (has_suffix(name, ".py") || has_suffix(name, ".so")) && access(name, F_OK) != 0;
    launch_plan plan = is_gone ? (launch_plan){0} : launch_plan_for(name, &o->port);
    reproducer subject = {.port = name,
                          .version = text_at(run->document, "port_version"),
                          .settings = &o->port,
                          .python = plan.command[0]};
    if (!plan.command[1])
        describe_problem(&subject.failure, "the port is %s", is_gone ? "gone" : "not in Python");
    reproduce_groups(&subject, set, findings_of(run->document));
    reproduce_groups(&subject, set, known_deviations_of(run->document));
    process_stop(&subject.writer);
    launch_plan_release(&plan);
}
