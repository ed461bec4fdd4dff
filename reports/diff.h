/* `opconform diff`: what got worse and what got better from one check to another. */
#ifndef REPORTS_DIFF_H
#define REPORTS_DIFF_H

/* Returns the exit status, which is 1 if anything got worse. */
int print_diff(char *old_path, char *new_path);

#endif
