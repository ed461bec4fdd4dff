/* The opconform command. */
#include "harness/base/cleanup.h"
#include "harness/base/files.h"
#include "harness/base/paths.h"
#include "harness/command/commands.h"
#include "reports/diff.h"
#include "reports/report.h"

#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <stdlib.h>

#define ABOUT_PORTS                                                                                \
    "\vPORT is reference, cpu, opconform (cpu, from Python), cuda, paddle, torch, jax, numpy, "    \
    "mlx, tinygrad, onnxruntime or openvino; array-api:MODULE for an Array API namespace; a "      \
    "variant such as cpu:portable, "                                                               \
    "cpu:avx2, torch:compile, paddle:static, paddle:to_static or jax:jit; or a path: my_port.py, " \
    "my_port.so or results.h5.\n\nExit status: 0 if nothing failed, 1 if something did, 2 for "    \
    "wrong usage or unusable input, 77 if the port cannot run here."

enum {
    TAKES_SELECTION = TAKES_GOLDEN | TAKES_OPERATIONS | TAKES_EDITION | TAKES_QUICK | TAKES_FILTER |
                      TAKES_CLAUSE | TAKES_LEVEL
};

static int command_report(const options *o)
{
    if (!o->output)
        die("report needs -o DIR");
    return write_report(o->operands, o->operand_count, o->output);
}

static int command_diff(const options *o)
{
    return print_diff(o->operands[0], o->operands[1]);
}

static const struct command {
    command_syntax syntax;
    int (*run)(const options *o);
} commands[] = {
    {{"list", NULL, "List the golden cases, with their clauses and levels.",
      TAKES_SELECTION | TAKES_COVERAGE, 0, 0},
     command_list},
    {{"show", "CASE [PORT]",
      "Show a case, and a program that checks NumPy on it, or PyTorch on a gradient."
      "\vWith a Python PORT, print only a program that checks that port on the case, and needs "
      "nothing of opconform.",
      TAKES_GOLDEN | TAKES_OPERATIONS, 1, 2},
     command_show},
    {{"check", "PORT", "Judge a port on the golden cases, or on your own operations." ABOUT_PORTS,
      TAKES_SELECTION | TAKES_PORT | TAKES_JSON | TAKES_EXPECT | TAKES_CHECK, 1, 1},
     command_check},
    {{"generate", "FILE.py -o DIR", "Write the cases of your own operations, for check --golden.",
      TAKES_OUTPUT | TAKES_PYTHON | TAKES_QUICK, 1, 1},
     command_generate},
    {{"diff", "OLD.json NEW.json",
      "Say what got worse and what got better from one check to another."
      "\vExit status: 1 if anything got worse or is wrong in another way, else 0; 2 for unusable "
      "input.",
      0, 2, 2},
     command_diff},
    {{"fuzz", "PORT",
      "Judge a port on random calls, against the reference or your model." ABOUT_PORTS
      "\n\nThe filters select golden cases, as for check, and the calls are of their functions and "
      "dtypes. A glob may also match a function's name.",
      TAKES_OPERATIONS | TAKES_EDITION | TAKES_QUICK | TAKES_FILTER | TAKES_CLAUSE | TAKES_LEVEL |
          TAKES_PORT | TAKES_EXPECT | TAKES_FUZZ,
      1, 1},
     command_fuzz},
    {{"bench", "PORT...", "Time ports side by side, and beside the memory limit." ABOUT_PORTS,
      TAKES_OPERATIONS | TAKES_FILTER | TAKES_PORT | TAKES_JSON | TAKES_BENCH, 1, INT_MAX},
     command_bench},
    {{"report", "FILE.json... -o DIR", "Turn the JSON of check and bench into a page with plots.",
      TAKES_OUTPUT, 1, INT_MAX},
     command_report},
};

static void print_help(FILE *stream)
{
    fputs("Usage: opconform COMMAND [OPTION...]\n"
          "A conformance suite for tensor operations.\n\n",
          stream);
    for (const struct command *c = commands; c < commands + COUNT_OF(commands); c++)
        fprintf(stream, "  %-8s %.*s\n", c->syntax.name, (int)strcspn(c->syntax.help, "\v"),
                c->syntax.help);
    fputs("\n`opconform COMMAND --help` lists a command's options.\n"
          "`opconform --data-dir` prints where the examples are, and --include-dir the headers.\n",
          stream);
}

static void print_directory(char *path)
{
    char *plain = realpath(path, NULL);
    if (!plain)
        die("cannot find %s: %s", path, strerror(errno));
    puts(plain);
    free(plain);
    free(path);
}

static int dispatch(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    for (const struct command *c = commands; c < commands + COUNT_OF(commands); c++) {
        if (equal(name, c->syntax.name)) {
            options o = options_parse(&c->syntax, argc, argv);
            int status = c->run(&o);
            options_release(&o);
            return status;
        }
    }
    if (equal(name, "--version"))
        puts("opconform " PACKAGE_VERSION);
    else if (equal(name, "--data-dir"))
        print_directory(path_of_source(""));
    else if (equal(name, "--include-dir"))
        print_directory(path_of_headers());
    else if (equal(name, "--help") || equal(name, "-h") || !*name)
        print_help(*name ? stdout : stderr);
    else
        die("there is no command \"%s\"; `opconform --help` lists them", name);
    return *name ? EXIT_SUCCESS : EXIT_UNUSABLE;
}

int main(int argc, char **argv)
{
    /* With fast bins, freeing the cases' JSON takes a quarter of a short run. */
    mallopt(M_MXFAST, 0);
    open_standard_streams();
    cleanup_install();
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        die("cannot write to standard output: %s", strerror(errno));
    interruptions_deliver();
    return status;
}
