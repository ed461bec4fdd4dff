/* A gnuplot figure, written as data, script, SVG and PNG, and put on the page. */
#ifndef REPORTS_PLOT_H
#define REPORTS_PLOT_H

#include "reports/page.h"

typedef struct {
    const char *script; /* In reports/: "bars", "curves" or "ratios". */
    const char *title, *x_label, *y_label;
    bool logarithmic; /* The axis of the values. */
    json_t *series;   /* [title], which is a port's name unless `own_colours`. */
    bool own_colours;
    json_t *rows; /* [[x or label, a value or null for each series]] */
} plot;

/* Takes the references to series and rows. `stem` names the files, and must be plain. */
void add_plot(page *p, xmlNodePtr parent, const char *stem, plot figure);

#endif
