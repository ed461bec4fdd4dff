/* A worker process, in a process group of its own. */
#ifndef HARNESS_PROCESS_H
#define HARNESS_PROCESS_H

#include "harness/base/json.h"

#include <sys/types.h>

typedef struct {
    pid_t pid;   /* 0 when there is none. */
    pid_t child; /* If the worker forks, the one that serves, which leads a group too. Else 0. */
    int channel, errors;
    int ticket;
    bool verbose;
    size_t log_size;
    char log[2048]; /* The end of what it wrote to standard error during the last request. */
} process;

/* Returns 0 or an errno. With `verbose`, what it prints is passed on. It dies with the thread that
 * starts it. */
int process_start(process *p, char *const command[], char *const environment[],
                  int arena_descriptor, bool verbose);

/* Lets it clean up, then ends its process group. */
void process_stop(process *p);

/* Keeps an idle worker's threads off the cores, until the next request. */
void process_pause(const process *p);

/* Never NULL. If the process dies or takes too long, it is stopped, and the reply has the status
 * "crash" or "timeout" and its "stderr". If the command is interrupted, the status is "stopped". */
json_t *process_ask(process *p, const json_t *request, double timeout);

#endif
