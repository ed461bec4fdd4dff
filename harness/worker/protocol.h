/* The private protocol between the command and a worker: one line of JSON each way.
 *
 * request   members                                   reply, besides "status" and "message"
 * open      name, port, variant, threads, options     features, copies_buffers, emulated, limit,
 *                                                     has_clock, python, operations, unread (the
 *                                                     keys of options), child (its pid, if forked)
 * find      operation (only to a Python worker)       unlisted
 * run       operation, starts_case, start, size, at,  results: [{dtype, shape, aliases, digest}],
 *           has_holes, buffers, arguments, outputs,   argument, exception, function: {calls, ...},
 *           keeps_results                             changed_input: {argument, digest},
 *                                                     changed_result; from a C worker also seconds
 * time      as run, and seconds, shortest_batch,      seconds: the time of one call, per sample
 *           device_clock
 * restart   (only to a worker that was forked)
 *
 * "status" is ok, refused, unsupported, broken, absent (the port has no such function), no-room
 * (the memory cannot be mapped) or device-error (the process is of no more use). Crash and timeout
 * come from whoever outlives the worker. The call's memory is `size` bytes of the shared file from
 * `start`, with buffer i at at[i]. A result has a digest if it does not fit its place there.
 */
#ifndef HARNESS_PROTOCOL_H
#define HARNESS_PROTOCOL_H

enum {
    CHANNEL_DESCRIPTOR = 3,
    ARENA_DESCRIPTOR = 4,

    /* What a function argument returns when it is meant to fail. */
    FUNCTION_FAILURE = 42,
};

#endif
