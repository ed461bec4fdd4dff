/* A report is made in a directory of its own, and takes the old one's place only when it is whole.
 */
#ifndef REPORTS_STAGING_H
#define REPORTS_STAGING_H

typedef struct {
    const char *destination;
    char *path; /* Inside the destination. It is removed however the command ends. */
    int ticket;
} staging;

staging staging_open(const char *destination);

/* Moves the files. If one would replace a file that no report wrote, that is fatal and none moves.
 */
void staging_commit(staging *s);

#endif
