#include "harness/base/output.h"
#include "harness/base/text.h"
#include "harness/check/expectations.h"
#include "harness/check/run.h"
#include "harness/check/runner.h"
#include "harness/command/commands.h"

#include <stdlib.h>

/* What the case needs and the port cannot be given, or NULL. */
static const char *obstacle(const test_case *t, const port *p, const options *o)
{
    FOR_EACH (need, json_object_get(t->json, "needs"))
        if (!port_has_feature(p, text_of(need)))
            return text_of(need);
    bool copies = flag_at(port_facts(p), "copies_buffers");
    return (copies ? t->footprint_with_holes : t->footprint) > o->memory_bytes ? "memory" : NULL;
}

static void leave_out_what_cannot_be_asked(check_run *run, const port *p)
{
    json_t *left_out = member_or(run->document, "left_out", json_object());
    for (const test_case **t = run->cases; *t; t++) {
        const char *need = obstacle(*t, p, run->options);
        if (need)
            add_to_count(left_out, need, 1);
        else
            run->cases[run->count++] = *t;
    }
}

static json_t *rerun_command(const options *o, const test_case *t)
{
    text_builder text;
    FILE *stream = text_begin(&text);
    fputs("opconform check", stream);
    print_shell_word(stream, o->operands[0]);
    options_print_port(stream, o);
    if (o->golden) {
        fputs(" --golden", stream);
        print_shell_word(stream, o->golden);
    }
    if (t->footprint_with_holes > 1 << 30 && o->memory_bytes > 1 << 30)
        fprintf(stream, " --memory %lld", (long long)(o->memory_bytes >> 20));
    fputs(" --filter", stream);
    print_shell_word(stream, t->id);
    return text_end(&text);
}

static json_t *record(const options *o, const json_t *expectations, const test_case *t,
                      json_t *finding)
{
    json_t *entry = json_pack("{s:s, s:s, s:s, s:s}", "id", t->id, "op", t->operation, "clause",
                              t->clause, "level", level_names[t->level]);
    json_object_update(entry, finding);
    if (is_failure(entry)) {
        json_object_set_new(entry, "elements", json_integer(t->elements));
        json_t *command = rerun_command(o, t);
        const char *victim = text_at(entry, "victim");
        json_object_set_new(
            entry, "rerun",
            formatted("%s%s%s", text_of(command), *victim ? " --filter " : "", victim));
        json_decref(command);
    }
    if (has_verdict(entry, "unsupported") && matches_any(o->required, t->id))
        json_object_set_new(entry, "required", json_true());
    expectations_apply(expectations, t, entry);
    return entry;
}

static json_t *describe_run(const options *o, const case_set *set, const port *p)
{
    json_t *document = run_header("check", o);
    json_object_update_new(
        document,
        json_pack("{s:o, s:s, s:b, s:O, s:{s:i, s:i}, s:{s:O, s:O, s:O, s:s}, s:O}", "port",
                  safe_string(o->operands[0]), "port_version", text_at(port_facts(p), "message"),
                  "emulated", flag_at(port_facts(p), "emulated"), "golden", set->digests, "shard",
                  "index", o->select.shard, "count", o->select.shard_count, "selection", "filter",
                  o->select.filters, "exclude", o->select.excludes, "clause", o->select.clauses,
                  "level", level_names[o->select.level], "clauses", set->clauses));
    return document;
}

static int exit_status(const check_run *run)
{
    bool judged = false, failed = json_array_size(json_object_get(run->document, "unmatched")) > 0;
    FOR_EACH (finding, run->findings) {
        failed |= fails_run(finding);
        judged |= !was_unsupported(finding);
    }
    if (!judged) {
        fflush(stdout);
        const json_t *first = json_array_get(run->findings, 0);
        fprintf(stderr,
                "opconform: no case was judged: the port supports none of those selected%s%s\n",
                first ? "; for one, " : "", text_at(first, "message"));
    }
    return failed || !judged ? EXIT_FAILED : EXIT_SUCCESS;
}

static void refuse_idle_requirements(const options *o, const case_set *set)
{
    FOR_EACH (glob, o->required)
        if (!glob_matches_a_case(text_of(glob), set))
            die("no case matches --require \"%s\", which must match a whole id", text_of(glob));
}

static void write_with(output_file *file, void (*print)(FILE *, const check_run *),
                       const check_run *run)
{
    if (file) {
        print(file->stream, run);
        output_commit(file);
    }
}

int command_check(const options *o, const operation_table *table)
{
    (void)table;
    json_t *expectations = o->expect ? expectations_load(o->expect) : json_array();
    output_file *json = output_open(o->json), *junit = output_open(o->junit),
                *draft = output_open(o->draft);
    case_set *set = case_set_load(o->golden);
    refuse_idle_requirements(o, set);
    check_run run = {.options = o, .cases = selection_apply(&o->select, set)};
    arena memory;
    arena_open(&memory);
    double start = now();
    port *p = port_open(o->operands[0], &o->port, &memory, set);
    run.document = describe_run(o, set, p);
    leave_out_what_cannot_be_asked(&run, p);
    json_t *findings = run_cases(p, &memory, run.cases, run.count);
    port_close(p);
    arena_close(&memory);

    json_object_set_new(run.document, "seconds", json_real(now() - start));
    json_object_set_new(run.document, "unmatched", expectations_unmatched(expectations, set));
    run.findings = member_or(run.document, "cases", json_array());
    FOR_EACH (finding, findings)
        json_array_append_new(run.findings,
                              record(o, expectations, run.cases[finding_index], finding));
    group_findings(&run);
    output_json(json, run.document);
    write_with(junit, print_junit, &run);
    write_with(draft, print_draft, &run);
    print_summary(stdout, &run);
    int status = exit_status(&run);

    json_decref(findings);
    json_decref(expectations);
    json_decref(run.document);
    free(run.cases);
    case_set_free(set);
    return status;
}
