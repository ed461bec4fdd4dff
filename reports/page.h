/* The sections of the page. */
#ifndef REPORTS_PAGE_H
#define REPORTS_PAGE_H

#include "harness/base/output.h"
#include "reports/html.h"
#include "reports/runs.h"

typedef struct {
    const runs *runs;
    const char *directory;
    xmlNodePtr body;
    bool lacks_gnuplot;
} page;

output_file *open_in_report(const page *p, const char *stem, const char *extension);

void add_bug_list(page *p);
void add_core_findings(page *p);
void add_scoreboard(page *p);
void add_dtype_grids(page *p);
void add_other_findings(page *p);
void add_clause_matrix(page *p);
void add_accuracy(page *p);
void add_performance(page *p, const json_t *bench, int number);

/* A cell that shows the tally, by marks as well as by colour. */
xmlNodePtr add_tally_cell(xmlNodePtr row, tally t);

/* A cell with only the gravest of those counts. */
void add_brief_cell(xmlNodePtr row, tally t);

/* A table with its headings: one or two of its own, and then one for each check. */
xmlNodePtr add_port_table(const page *p, xmlNodePtr parent, const char *class, const char *first,
                          const char *second);

void print_markdown(FILE *stream, const runs *r);

typedef struct {
    const char *script; /* In reports/: "bars", "curves", "errors" or "ratios". */
    json_t *stem;       /* It names the files, and must be plain. */
    json_t *title;
    const char *x_label, *y_label;
    bool logarithmic; /* The horizontal axis of "errors" and "ratios". */
    double top;       /* Of the axis of the values, if not 0. */
    json_t *series;   /* [title], which is a port's name unless `own_colours`. */
    bool own_colours;
    json_t *rows; /* [[x or label, a value or null for each series]] */
} plot;

/* Writes it as data, script, SVG and PNG, and puts it on the page. Takes its references. */
void add_plot(page *p, xmlNodePtr parent, plot figure);

#endif
