#include "harness/command/options.h"

#include "harness/base/braces.h"
#include "harness/base/text.h"
#include "harness/command/mistakes.h"
#include "harness/ports/launch.h"

#include <argp.h>
#include <stdlib.h>
#include <unistd.h>

static const double default_timeout = 60;

enum {
    KEY_OUTPUT = 'o',
    KEY_VERBOSE = 'v',
    KEY_GOLDEN = 256,
    KEY_OPERATIONS,
    KEY_FILTER,
    KEY_EXCLUDE,
    KEY_CLAUSE,
    KEY_LEVEL,
    KEY_PYTHON,
    KEY_PORT_OPTION,
    KEY_THREADS,
    KEY_TIMEOUT,
    KEY_JSON,
    KEY_JUNIT,
    KEY_EXPECT,
    KEY_DRAFT,
    KEY_BASELINE,
    KEY_SAVE_BASELINE,
    KEY_JOBS,
    KEY_MAX_FAILURES,
    KEY_REQUIRE,
    KEY_SHARD,
    KEY_MEMORY,
    KEY_SEED,
    KEY_CASES,
    KEY_SECONDS,
    KEY_SAVE,
    KEY_QUICK,
    KEY_EDITION,
    KEY_QUICK_SET,
    KEY_COVERAGE,
    KEY_DRY_RUN,
};

static const struct {
    unsigned group;
    int key;
    const char *name, *value, *help;
} known[] = {
    {TAKES_GOLDEN, KEY_GOLDEN, "golden", "PATH", "Read cases from this file or directory"},
    {TAKES_OPERATIONS, KEY_OPERATIONS, "operations", "FILE.py",
     "Take the operations that this file declares, in place of the built-in ones"},
    {TAKES_EDITION, KEY_EDITION, "edition", "N", "Take this edition of the golden set"},
    {TAKES_QUICK, KEY_QUICK_SET, "quick", NULL,
     "Take a subset with every clause and most pairs of conditions"},
    {TAKES_COVERAGE, KEY_COVERAGE, "coverage", NULL,
     "Print the share of pairs and triples of conditions that the cases have"},
    {TAKES_FILTER, KEY_FILTER, "filter", "GLOB",
     "Take only names that match (repeatable; {a,b} is either)"},
    {TAKES_FILTER, KEY_EXCLUDE, "exclude", "GLOB",
     "Leave out names that match, or with +CLAUSE the cases that rest on it (repeatable)"},
    {TAKES_CLAUSE, KEY_CLAUSE, "clause", "NAME", "Take only this clause's cases (repeatable)"},
    {TAKES_LEVEL, KEY_LEVEL, "level", "LEVEL", "Stop at core, rfc or strict (default strict)"},
    {TAKES_OPERATIONS | TAKES_PYTHON, KEY_PYTHON, "python", "[PORT=]EXE",
     "The interpreter for Python ports and --operations, or for one port"},
    {TAKES_PORT, KEY_PORT_OPTION, "port-option", "KEY=VALUE", "Pass this to the port (repeatable)"},
    {TAKES_PORT, KEY_THREADS, "threads", "N", "How many threads the port may use"},
    {TAKES_PORT, KEY_TIMEOUT, "timeout", "SECONDS", "The limit for one call (default 60)"},
    {TAKES_PORT, KEY_VERBOSE, "verbose", NULL,
     "Show what the port prints, and every finding in full"},
    {TAKES_JSON, KEY_JSON, "json", "FILE", "Write the results as JSON, for `report`"},
    {TAKES_CHECK, KEY_JUNIT, "junit", "FILE", "Write the results as JUnit XML"},
    {TAKES_EXPECT, KEY_EXPECT, "expect", "FILE", "Read the port's known deviations (repeatable)"},
    {TAKES_CHECK, KEY_DRAFT, "draft", "FILE", "Write a first draft of a file for --expect"},
    {TAKES_CHECK, KEY_BASELINE, "baseline", "FILE",
     "Fail only on what differs from this baseline (repeatable)"},
    {TAKES_CHECK, KEY_SAVE_BASELINE, "save-baseline", "FILE",
     "Record what each case does, for --baseline"},
    {TAKES_CHECK, KEY_JOBS, "jobs", "N", "Run N workers side by side (default 1)"},
    {TAKES_CHECK, KEY_MAX_FAILURES, "max-failures", "N", "Stop when N cases have failed"},
    {TAKES_CHECK, KEY_REQUIRE, "require", "GLOB", "Fail if a matching case is unsupported"},
    {TAKES_CHECK, KEY_SHARD, "shard", "I/N", "Run the I-th of N parts, counting from 1"},
    {TAKES_CHECK, KEY_MEMORY, "memory", "MIB",
     "What all workers may use for cases; larger ones are left out (default 1024)"},
    {TAKES_FUZZ, KEY_SEED, "seed", "N", "Where the random sequence starts (default 1)"},
    {TAKES_FUZZ, KEY_CASES, "cases", "N",
     "How many calls to try (default 10000, unless --seconds is given)"},
    {TAKES_FUZZ, KEY_SECONDS, "seconds", "N", "Start no new call after this long"},
    {TAKES_FUZZ, KEY_SAVE, "save", "FILE", "Where a failure goes (default fuzz-failure.h5)"},
    {TAKES_BENCH, KEY_QUICK, "quick", NULL,
     "Fewer rounds, on all threads only; without --filter, a third of the large workloads, and "
     "only a summary"},
    {TAKES_BENCH, KEY_DRY_RUN, "dry-run", NULL, "Make and judge the calls, but give no times"},
    {TAKES_OUTPUT, KEY_OUTPUT, "output", "DIR", "The directory to write to"},
};

static int64_t whole_number(const char *option, const char *text, int64_t least, int64_t most)
{
    char *end;
    errno = 0;
    long long value = strtoll(text, &end, 10);
    if (end == text || *end || errno || value < least || value > most)
        die("%s must be a whole number from %lld to %lld, not \"%s\"", option, (long long)least,
            (long long)most, text);
    return value;
}

static double seconds(const char *option, const char *text)
{
    char *end;
    double value = strtod(text, &end);
    if (*end || !(value > 0 && value < 1e9))
        die("%s must be a positive number of seconds, not \"%s\"", option, text);
    return value;
}

static void set_shard(selection *s, const char *text)
{
    const char *slash = strchr(text, '/');
    if (!slash)
        die("--shard must be like 2/4, not \"%s\"", text);
    char *part = format("%.*s", (int)(slash - text), text);
    s->shard_count = (int)whole_number("the N of --shard I/N", slash + 1, 1, MOST_SHARDS);
    s->shard = (int)whole_number("the I of --shard I/N", part, 1, s->shard_count);
    free(part);
}

/* The key is the first `length` bytes, and the value follows the separator if there is a key. */
static void set_pair(json_t *object, const char *text, size_t length)
{
    char *key = format("%.*s", (int)length, text);
    if (json_object_set_new(object, key, json_string(text + length + (length > 0))) != 0)
        die("\"%s\" is not UTF-8", text);
    free(key);
}

static size_t before_equals(const char *text)
{
    return strchr(text, '=') ? strcspn(text, "=") : 0;
}

static void add_glob(json_t *globs, json_t *typed, const char *text)
{
    problem p;
    json_t *expanded = json_array(), *name = safe_string(text);
    if (!expand_braces(text, expanded, &(size_t){0}, &p))
        die("in \"%s\", %s", text, p.text);
    json_array_extend(globs, expanded);
    json_object_set_new(typed, text_of(name), expanded);
    json_decref(name);
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    options *o = state->input;
    o->select.is_typed |= (key >= KEY_FILTER && key <= KEY_LEVEL) || key == KEY_QUICK_SET;
    switch (key) {
    case KEY_GOLDEN:
        if (o->golden)
            die("--golden can be given only once; put the files in one directory, and name that");
        o->golden = value;
        break;
    case KEY_OPERATIONS:
        if (o->port.operations)
            die("--operations can be given only once; import the other declarations in that file");
        o->port.operations = value;
        break;
    case KEY_FILTER:
        add_glob(o->select.filters, o->select.typed_filters, value);
        break;
    case KEY_EXCLUDE:
        add_glob(o->select.excludes, NULL, value);
        break;
    case KEY_CLAUSE:
        json_array_append_new(o->select.clauses, safe_string(value));
        break;
    case KEY_REQUIRE:
        add_glob(o->required, o->typed_required, value);
        break;
    case KEY_LEVEL:
        if ((o->select.level = find_name(level_names, value)) < 0)
            die("--level must be core, rfc or strict, not \"%s\"", value);
        break;
    case KEY_PYTHON:
        set_pair(o->port.pythons, value, access(value, X_OK) == 0 ? 0 : before_equals(value));
        break;
    case KEY_PORT_OPTION:
        if (before_equals(value) == 0)
            die("--port-option must be KEY=VALUE, not \"%s\"", value);
        set_pair(o->port.options, value, before_equals(value));
        break;
    case KEY_THREADS:
        o->port.threads = (int)whole_number("--threads", value, 1, 1024);
        break;
    case KEY_TIMEOUT:
        o->port.timeout = seconds("--timeout", value);
        break;
    case KEY_VERBOSE:
        o->port.verbose = true;
        break;
    case KEY_JSON:
        o->json = value;
        break;
    case KEY_JUNIT:
        o->junit = value;
        break;
    case KEY_EXPECT:
        o->expects[o->expect_count++] = value;
        break;
    case KEY_DRAFT:
        o->draft = value;
        break;
    case KEY_BASELINE:
        o->baselines[o->baseline_count++] = value;
        o->port.must_run = true;
        break;
    case KEY_SAVE_BASELINE:
        o->save_baseline = value;
        break;
    case KEY_JOBS:
        o->jobs = whole_number("--jobs", value, 1, 256);
        o->port.shares_cores = o->jobs > 1;
        break;
    case KEY_MAX_FAILURES:
        o->max_failures = whole_number("--max-failures", value, 1, INT32_MAX);
        break;
    case KEY_SHARD:
        set_shard(&o->select, value);
        break;
    case KEY_MEMORY:
        o->memory_bytes = whole_number("--memory", value, 1, 1 << 20) << 20;
        break;
    case KEY_SEED:
        o->seed = whole_number("--seed", value, 0, INT64_MAX);
        break;
    case KEY_CASES:
        o->cases = whole_number("--cases", value, 1, INT64_MAX);
        break;
    case KEY_SECONDS:
        o->seconds = seconds("--seconds", value);
        break;
    case KEY_SAVE:
        o->save = value;
        break;
    case KEY_QUICK:
        o->quick = true;
        break;
    case KEY_DRY_RUN:
        o->dry_run = true;
        break;
    case KEY_EDITION:
        o->edition = (int)whole_number("--edition", value, 1, newest_edition());
        break;
    case KEY_QUICK_SET:
        o->select.quick = true;
        break;
    case KEY_COVERAGE:
        o->coverage = true;
        break;
    case KEY_OUTPUT:
        o->output = value;
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static json_t *command_line(int argc, char **argv)
{
    text_builder text;
    FILE *stream = text_begin(&text);
    fputs("opconform", stream);
    for (int i = 1; i < argc; i++)
        print_shell_word(stream, argv[i]);
    return text_end(&text);
}

options options_parse(const command_syntax *syntax, int argc, char **argv)
{
    options o = {
        .command_line = command_line(argc, argv),
        .select = {json_array(), json_array(), json_array(), json_object(), LEVEL_STRICT, 1, 1,
                   false, false},
        .port = {.options = json_object(), .pythons = json_object(), .timeout = default_timeout},
        .expects = allocate((size_t)argc, sizeof(const char *)),
        .baselines = allocate((size_t)argc, sizeof(const char *)),
        .required = json_array(),
        .typed_required = json_object(),
        .jobs = 1,
        .memory_bytes = 1 << 30,
        .seed = 1,
    };
    struct argp_option taken[COUNT_OF(known) + 1] = {{0}};
    for (size_t i = 0, count = 0; i < COUNT_OF(known); i++)
        if (syntax->groups & known[i].group)
            taken[count++] = (struct argp_option){.name = known[i].name,
                                                  .key = known[i].key,
                                                  .arg = known[i].value,
                                                  .doc = known[i].help};

    /* argp names the program after the first word that it is given. */
    char title[32];
    snprintf(title, sizeof title, "opconform %s", syntax->name);
    argv[1] = title;
    argp_err_exit_status = EXIT_UNUSABLE;
    int first_operand;
    struct argp parser = {
        .options = taken, .parser = parse_option, .args_doc = syntax->usage, .doc = syntax->help};
    argp_parse(&parser, argc - 1, argv + 1, 0, &first_operand, &o);
    argv[1] = NULL;

    o.operands = argv + 1 + first_operand;
    o.operand_count = argc - 1 - first_operand;
    if (o.operand_count < syntax->fewest_operands || o.operand_count > syntax->most_operands)
        die("usage: %s [OPTION...] %s (see --help)", title, syntax->usage ? syntax->usage : "");
    refuse_mistakes_in(&o, syntax->groups & TAKES_PORT);
    return o;
}

void options_release(options *o)
{
    json_decref(o->command_line);
    json_decref(o->select.filters);
    json_decref(o->select.excludes);
    json_decref(o->select.clauses);
    json_decref(o->port.options);
    json_decref(o->port.pythons);
    json_decref(o->select.typed_filters);
    json_decref(o->required);
    json_decref(o->typed_required);
    free(o->expects);
    free(o->baselines);
}

operations_file options_operations(const options *o, int port_count)
{
    operations_file file = {.path = o->port.operations};
    for (int i = 0; file.path && !file.python && i < port_count; i++)
        file.python = python_of_port(o->operands[i], &o->port);
    if (file.path && !file.python)
        file.python = json_string_value(json_object_iter_value(json_object_iter(o->port.pythons)));
    return file;
}

case_source options_cases(const options *o, int port_count)
{
    return (case_source){o->golden, options_operations(o, port_count), o->select.quick,
                         o->select.filters, o->edition};
}

static void print_pairs(FILE *stream, const char *option, json_t *pairs)
{
    const char *key;
    json_t *value;
    json_object_foreach (pairs, key, value) {
        char *pair = format("%s%s%s", key, *key ? "=" : "", text_of(value));
        fprintf(stream, " %s", option);
        print_shell_word(stream, pair);
        free(pair);
    }
}

void options_print_port(FILE *stream, const options *o)
{
    if (o->port.operations) {
        fputs(" --operations", stream);
        print_shell_word(stream, o->port.operations);
    }
    print_pairs(stream, "--python", o->port.pythons);
    print_pairs(stream, "--port-option", o->port.options);
    if (o->port.threads)
        fprintf(stream, " --threads %d", o->port.threads);
    if (o->port.timeout != default_timeout)
        fprintf(stream, " --timeout %g", o->port.timeout);
}
