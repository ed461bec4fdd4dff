/* Gives one case of each finding, and of each known deviation, a program that reproduces it. */
#include "harness/check/deviations.h"
#include "harness/check/run.h"
#include "harness/ports/interpreter.h"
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

/* Takes that of the shrunk call; or else the shortest program among the smallest cases of the best
 * rank that has any. */
static void reproduce_group(reproducer *subject, const check_run *run, const json_t *group)
{
    const json_t *cases = json_object_get(group, "cases");
    const case_set *set = run->gate->set;
    json_t *best = NULL, *example = best_example(group),
           *small = json_object_get(example, "shrunk");
    problem why_not = {""};
    if (small)
        best = reproduce(subject, case_with_id(set, text_at(example, "id")), small,
                         json_incref(json_object_get(run->shrunk, text_at(example, "id"))),
                         depends_on_alignment(group), &(problem){""});
    for (int rank = 0; rank < RANKS && !best; rank++) {
        int attempts = 0, programs = 0;
        FOR_EACH (entry, cases) {
            if (rank_as_example(group, entry) != rank || programs >= MOST_PROGRAMS ||
                attempts++ >= MOST_ATTEMPTS)
                continue;
            example = *why_not.text || best ? example : entry;
            const test_case *t = case_with_id(set, text_at(entry, "id"));
            json_t *program =
                reproduce(subject, t, entry, calls_to_make(t, entry), depends_on_alignment(group),
                          *why_not.text ? &(problem){""} : &why_not);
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
static void reproduce_groups(reproducer *subject, const check_run *run, json_t *groups)
{
    FOR_EACH (group, groups)
        if (group_index < MOST_GROUPS)
            reproduce_group(subject, run, group);
    json_decref(groups);
}

void add_reproductions(const check_run *run)
{
    const options *o = run->gate->options;
    /* A port's file may have gone during the run, and the results must still be written. */
    const char *name = o->operands[0];
    bool is_gone = (has_suffix(name, ".py") || has_suffix(name, ".so")) && access(name, F_OK) != 0;
    launch_plan plan = is_gone ? (launch_plan){0} : launch_plan_for(name, &o->port);
    reproducer subject = {.port = name,
                          .version = text_at(run->document, "port_version"),
                          .settings = &o->port,
                          .python = plan.command[0]};
    AUTO_FREE char *any_python = has_suffix(name, ".so") ? generator_interpreter() : NULL;
    subject.python = any_python ? any_python : subject.python;
    if (is_gone || (!plan.command[1] && !any_python))
        describe_problem(&subject.failure, "%s",
                         is_gone                   ? "the port is gone"
                         : has_suffix(name, ".so") ? "writing one needs Python with NumPy"
                                                   : "the port is not in Python, nor a plug-in");
    reproduce_groups(&subject, run, findings_of(run->document));
    reproduce_groups(&subject, run, known_deviations_of(run->document));
    process_stop(&subject.writer);
    launch_plan_release(&plan);
}
