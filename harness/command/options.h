/* The command line. */
#ifndef HARNESS_OPTIONS_H
#define HARNESS_OPTIONS_H

#include "harness/cases/selection.h"
#include "harness/ports/port.h"

/* The groups of options that a command may take. */
enum {
    TAKES_GOLDEN = 1 << 0,
    TAKES_FILTER = 1 << 1,
    TAKES_CLAUSE = 1 << 2,
    TAKES_LEVEL = 1 << 3,
    TAKES_PORT = 1 << 4,
    TAKES_JSON = 1 << 5,
    TAKES_CHECK = 1 << 6,
    TAKES_FUZZ = 1 << 7,
    TAKES_BENCH = 1 << 8,
    TAKES_OUTPUT = 1 << 9,
    TAKES_EDITION = 1 << 10,
    TAKES_EXPECT = 1 << 11,
    TAKES_COVERAGE = 1 << 12,
    TAKES_OPERATIONS = 1 << 13,
    TAKES_QUICK = 1 << 14,
    TAKES_PYTHON = 1 << 15,
};

typedef struct {
    const char *name, *usage, *help;
    unsigned groups;
    int fewest_operands, most_operands;
} command_syntax;

typedef struct {
    json_t *command_line; /* As it could be typed again. */
    char **operands;
    int operand_count;
    selection select;
    port_settings port;
    const char *golden, *json, *junit, *draft, *save, *output;
    const char **expects, **baselines, *save_baseline;
    size_t expect_count, baseline_count;
    json_t *required, *typed_required; /* As in a selection's filters. */
    int64_t memory_bytes, jobs, max_failures, seed, cases;
    double seconds; /* For fuzzing; 0 is no limit. */
    int edition;    /* 0 unless it is named. */
    bool quick, coverage, dry_run;
} options;

/* argv[1] is the command's name. Exits on --help or a mistake. */
options options_parse(const command_syntax *syntax, int argc, char **argv);
void options_release(options *o);

/* The file of --operations, with the interpreter of the first of these ports that has one. */
operations_file options_operations(const options *o, int port_count);

/* The cases that the options name, for so many ports. */
case_source options_cases(const options *o, int port_count);

/* Prints the options that make the port behave as it did in this run. */
void options_print_port(FILE *stream, const options *o);

#endif
