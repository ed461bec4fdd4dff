/* What must not outlive the command, whether it exits or is interrupted. */
#ifndef HARNESS_CLEANUP_H
#define HARNESS_CLEANUP_H

#include <sys/types.h>

void cleanup_install(void);

/* Each returns a ticket for cleanup_cancel(). The path must stay valid until then. It may name a
 * directory of files. */
int cleanup_process_group(pid_t leader);
int cleanup_file(const char *path);
void cleanup_cancel(int ticket);

/* Removes a ticket's file now, and cancels the ticket. */
void cleanup_now(int ticket);

/* From now on, SIGINT, SIGTERM and SIGHUP leave the command some seconds to write what it has. */
void interruptions_defer(void);

/* The signal that is waiting, or 0. */
int interruption(void);

/* Ends the command by that signal, if there is one. */
void interruptions_deliver(void);

#endif
