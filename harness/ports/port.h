/* An implementation under test, as the command sees it: a worker, or a file of results. */
#ifndef HARNESS_PORT_H
#define HARNESS_PORT_H

#include "harness/cases/case_set.h"
#include "harness/ports/arena.h"

typedef struct {
    json_t *options;        /* key: value */
    json_t *pythons;        /* port, or "" for any: interpreter */
    const char *operations; /* A file of declarations, which may name kernels. Or NULL. */
    int threads;
    double timeout;
    bool verbose;
    bool must_run;     /* If it cannot run here, that is an error, and no reason to skip. */
    int worker;        /* Its number among those that run side by side, */
    bool shares_cores; /* and whether there are any others. */
    int heap_filler;   /* Unless 0, a byte with which malloc() overwrites what is uninitialised. */

    /* In a benchmark: the seconds that a timed batch must last, and which clock counts them. */
    double shortest_batch;
    bool uses_device_clock;
} port_settings;

/* Whether the option `device` names one other than the CPU. */
bool names_a_device(const port_settings *settings);

typedef struct port port;

/* A port that cannot be opened is fatal. `cases` is NULL if it has to run live. */
port *port_open(const char *name, const port_settings *settings, arena *memory,
                const case_set *cases);

/* A live port that starts at its first call, and another worker for one. */
port *port_create(const char *name, const port_settings *settings, arena *memory);
port *port_copy(const port *original, const port_settings *settings, arena *memory);
void port_close(port *p);

/* Its reply to "open": "message" is its version, "features" what it can be asked. */
const json_t *port_facts(const port *p);
const char *port_name(const port *p);
bool port_has_feature(const port *p, const char *feature);
bool port_is_live(const port *p);

typedef enum {
    FUNCTION_PRESENT, /* Also if the port cannot say, as only a Python port can. */
    FUNCTION_ABSENT,
    FUNCTION_UNLISTED, /* It is there, but the port's OPERATIONS leave it out. */
} presence;

presence port_find(port *p, const char *function);

/* What port_run() gave, if it has shown that the port lacks the function. Else NULL. */
json_t *port_absence(const port *p, const char *function);

/* The memory that the case needs there. */
int64_t footprint_on(const port *p, const test_case *t);

/* Makes call number `position` of a case, on memory that has been laid for it. Returns a
 * worker's reply to "run". Its status is "stopped" if the command is interrupted, or if
 * the port needs a new process and no longer loads. */
json_t *port_run(port *p, const char *id, size_t position, const test_call *c);

/* Starts a workload, and gives each of the port's idioms for it heats of about that long. The
 * reply's "idiom" is the fastest, if there are any. */
json_t *port_choose_idiom(port *p, const test_call *c, double seconds);

/* Repeats the call for about that long; with 0 seconds, makes it once so that it can be judged.
 * After either of these two, the port is paused. */
json_t *port_time(port *p, const test_call *c, const char *idiom, double seconds);
void port_pause(port *p);

/* The next call will run in a process that has made none. */
void port_refresh(port *p);

/* The same, but until then the port has no process at all. */
void port_stop(port *p);

#endif
