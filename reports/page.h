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

/* What a case did, and how to do it again. */
void add_case_details(xmlNodePtr parent, const json_t *entry);

/* The heading of a check's row or column. */
void add_port_heading(xmlNodePtr row, const json_t *check);

void print_markdown(FILE *stream, const runs *r);

#endif
