/* The report: a static page, its plots and a Markdown summary, made from JSON alone. */
#ifndef REPORTS_REPORT_H
#define REPORTS_REPORT_H

/* Returns the exit status, which is 1 if a run is incomplete. */
int write_report(char *const paths[], int count, const char *directory);

#endif
