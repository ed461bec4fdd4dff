/* Makes sure that each failure is blamed on the case that caused it. docs/porting.md says how. */
#include "harness/check/job.h"

enum {
    REPLAY_PROCESSES = 3, /* Among which a batch of failures is dealt out. */

    /* How often a case must pass alone, and fail after a suspect, before the suspect is blamed. A
     * failure that is mere chance does both five times in less than one of 1,000 inquiries. */
    FIRST_PROOFS = 5,
    LATER_PROOFS = 2, /* Once the port has had a culprit. */
};

/* What one process did, and what a second did with the same cases, once that is needed. */
typedef struct {
    job *job;
    history *original;
    history repeated;
} inquiry;

static bool are_alike(const step *a, const step *b)
{
    return outcomes_are_alike(a->judged.outcome, b->judged.outcome);
}

bool needs_confirming(const job *j, const history *h, size_t position)
{
    const step *s = &h->steps[position];
    return port_is_live(j->port) && has_failed(&s->judged) && !s->judged.breaks &&
           ((position > 0 && !j->takes_failures) || s->judged.verdict == VERDICT_TIMEOUT) &&
           !ledger_has_seen(j->ledger, s->index, &s->judged);
}

static bool fails_alone(job *j, const step *symptom)
{
    history alone = {0};
    bool fails = are_alike(job_run(j, &alone, symptom->index), symptom);
    job_record(j, alone.steps);
    history_release(&alone);
    return fails;
}

/* Runs the case of step `opening` in a fresh process, then those from `first` to before `end`, and
 * then that of `last`. */
static history run_again(const inquiry *q, size_t opening, size_t first, size_t end, size_t last)
{
    history h = {0};
    const step *s = job_run(q->job, &h, q->original->steps[opening].index);
    for (size_t i = first; i <= end && last > opening && !is_fatal(&s->judged); i++) {
        s = job_run(q->job, &h, q->original->steps[i < end ? i : last].index);
        /* It got through before, so this is one more stall. */
        if (i < end && s->judged.verdict == VERDICT_TIMEOUT)
            job_record(q->job, &h.steps[h.count - 1]);
    }
    return h;
}

/* A process that dies just after it has answered may seem to die in that case, or in the next. */
static bool shows(const history *h, size_t position, const step *symptom)
{
    bool died_early = h->count == position && symptom->judged.verdict == VERDICT_CRASH;
    return (died_early || position < h->count) &&
           are_alike(&h->steps[position - died_early], symptom);
}

static bool recurs_after(const inquiry *q, size_t opening, size_t first, size_t end, size_t victim)
{
    history h = run_again(q, opening, first, end, victim);
    job_record(q->job, &h.steps[0]); /* What a fresh process does first is that case's own doing. */
    bool recurs = shows(&h, end - first + 1, &q->original->steps[victim]);
    history_release(&h);
    return recurs;
}

static bool recurs_in_the_same_order(inquiry *q, size_t position)
{
    if (q->repeated.count == 0) {
        q->repeated = run_again(q, 0, 1, q->original->count - 1, q->original->count - 1);
        /* Where the same order gives a new failure, that is chance, and must not be lost. */
        for (size_t i = 0; i < q->repeated.count; i++)
            if (has_failed(&q->repeated.steps[i].judged) &&
                !has_failed(&q->original->steps[i].judged))
                job_record(q->job, &q->repeated.steps[i]);
    }
    return shows(&q->repeated, position, &q->original->steps[position]);
}

/* The latest step that `victim` must come after to fail, or `victim` if there is none. Most
 * culprits are near, and those are the cheapest to try. Most also need no help, so the search is
 * much faster without the cases that it has cleared, unless it must keep the `whole` sequence. */
static size_t find_suspect(const inquiry *q, size_t victim, bool whole)
{
    size_t first = victim - 1, too_late = victim;
    while (!recurs_after(q, first, first + 1, whole ? victim : too_late, victim)) {
        if (first == 0)
            return victim;
        too_late = first;
        first -= (size_t)smaller((int64_t)first, (int64_t)(victim - first));
    }
    while (too_late - first > 1) {
        size_t middle = first + (too_late - first) / 2;
        *(recurs_after(q, middle, middle + 1, whole ? victim : too_late, victim) ? &first
                                                                                 : &too_late) =
            middle;
    }
    return first;
}

static size_t calls_in(const inquiry *q, size_t position)
{
    return q->job->ledger->cases[q->original->steps[position].index]->call_count;
}

/* `times` includes the one that made it a suspect. */
static bool keeps_recurring(const inquiry *q, size_t suspect, size_t next, size_t victim, int times)
{
    while (times > 1 && recurs_after(q, suspect, next, victim, victim))
        times--;
    return times == 1;
}

/* A port that fails on every twentieth call needs all those before it, but no case in particular.
 * So a suspect is needed only if it does the harm by itself, or no other can take its place. */
static bool is_needed_for_failure(const inquiry *q, size_t suspect, size_t victim, int proofs)
{
    if (keeps_recurring(q, suspect, victim, victim, proofs))
        return true;
    size_t other = suspect + 1;
    while (other < victim && calls_in(q, other) != calls_in(q, suspect))
        other++;
    return other < victim && !recurs_after(q, other, suspect + 1, victim, victim) &&
           keeps_recurring(q, suspect, suspect + 1, victim, proofs);
}

static bool blame_an_earlier_case(inquiry *q, size_t position)
{
    job *j = q->job;
    const step *symptom = &q->original->steps[position];
    /* What a wild access meets depends on the earlier cases, and is none of their fault. */
    if (gate_expects_luck(j->ledger->gate, j->ledger->cases[symptom->index], &symptom->judged))
        return false;
    /* Where the last search was in vain, one run in the same order usually rules out the next. */
    if (position == 0 || (j->fails_by_chance && !recurs_in_the_same_order(q, position)))
        return false;
    j->fails_by_chance = true;
    int proofs = j->has_had_culprit ? LATER_PROOFS : FIRST_PROOFS;
    for (int attempts = 1; attempts < proofs; attempts++)
        if (fails_alone(j, symptom))
            return false;
    size_t suspect = find_suspect(q, position, false);
    bool acts_alone = suspect < position && keeps_recurring(q, suspect, position, position, proofs);
    suspect = acts_alone ? suspect : find_suspect(q, position, true);
    if (suspect == position)
        return false;
    if (!acts_alone && !is_needed_for_failure(q, suspect, position, proofs)) {
        ledger_record(j->ledger, symptom->index, &symptom->judged); /* It has recurred. */
        return false;
    }
    ledger_blame(j->ledger, q->original->steps[suspect].index, symptom->index, &symptom->judged);
    j->has_had_culprit = true;
    j->fails_by_chance = false;
    return true;
}

/* False if an earlier case is to blame. Else the failure stands, whether or not it came back. */
static bool is_own_failure(inquiry *q, size_t position)
{
    step *symptom = &q->original->steps[position];
    if (!fails_alone(q->job, symptom)) {
        q->job->isolates_bad_calls |= q->job->ledger->cases[symptom->index]->has_bad_call;
        if (blame_an_earlier_case(q, position))
            return false;
    }
    job_record(q->job, symptom);
    return true;
}

/* `positions` are those of the replayed steps in the original. False if a culprit was found. */
static bool settle_differences(inquiry *q, history *replay, const size_t positions[])
{
    inquiry second = {.job = q->job, .original = replay};
    bool sound = true;
    for (size_t i = replay->count; sound && i-- > 0;) {
        const step *original = &q->original->steps[positions[i]];
        if (are_alike(original, &replay->steps[i])) {
            if (!equal(original->judged.outcome, replay->steps[i].judged.outcome))
                job_record(q->job, &replay->steps[i]); /* Its wrong result varies. */
            continue;
        }
        sound = !has_failed(&original->judged) || is_own_failure(q, positions[i]);
        if (sound && needs_confirming(q->job, replay, i))
            sound = is_own_failure(&second, i);
        else if (sound)
            job_record(q->job, &replay->steps[i]);
    }
    history_release(&second.repeated);
    return sound;
}

static bool replay(inquiry *q, const size_t positions[], size_t count)
{
    bool sound = true;
    for (size_t done = 0; sound && done < count;) {
        history h = {0};
        const step *last;
        do
            last = job_run(q->job, &h, q->original->steps[positions[done + h.count]].index);
        while (done + h.count < count && job_can_go_on(q->job, last));
        sound = !q->job->ledger->stop_reason ? settle_differences(q, &h, positions + done) : sound;
        done += h.count;
        history_release(&h);
    }
    return sound;
}

/* The step that passed nearest to `position`, or h->count. */
static size_t nearest_pass(const history *h, size_t position)
{
    size_t nearest = h->count;
    for (size_t i = 0; i < h->count && (i < position || nearest == h->count); i++)
        if (h->steps[i].judged.verdict == VERDICT_PASS && !h->steps[i].judged.was_let_through)
            nearest = i;
    return nearest;
}

/* Replays the failures backwards, so that none comes after a case that it came after before. A case
 * that passed goes last, and would show if one of them had spoiled that process too. */
static bool confirm_batch(inquiry *q, const size_t failures[], size_t count)
{
    AUTO_FREE size_t *positions = allocate(count + 1, sizeof *positions);
    bool sound = true;
    for (size_t part = 0; sound && part < REPLAY_PROCESSES && part < count; part++) {
        size_t length = 0;
        for (size_t i = count; i-- > 0;)
            if (i % REPLAY_PROCESSES == part)
                positions[length++] = failures[i];
        size_t control = nearest_pass(q->original, failures[part]);
        if (length > 1 && control < q->original->count)
            positions[length++] = control;
        sound = replay(q, positions, length);
    }
    return sound;
}

/* Failures that a culprit may have caused are put aside until their cases have run again. One that
 * does not come back after the very same cases is not its doing, and would be lost. */
static void keep_chance_failures(inquiry *q, const size_t failures[], size_t count)
{
    size_t next = 0;
    for (step *s = q->original->steps; next < count && !s->judged.was_let_through; s++) {
        if (s != &q->original->steps[failures[next]])
            continue;
        if (!recurs_in_the_same_order(q, failures[next]) && q->repeated.count > failures[next])
            job_record(q->job, s);
        next++;
    }
}

size_t confirm(job *j, history *h)
{
    AUTO_FREE size_t *failures = allocate(h->count, sizeof *failures);
    size_t count = 0;
    for (size_t i = 0; i < h->count; i++)
        if (needs_confirming(j, h, i))
            failures[count++] = i;
    bool ends_fatally = count > 0 && is_fatal(&h->steps[failures[count - 1]].judged);

    inquiry q = {.job = j, .original = h};
    bool sound = confirm_batch(&q, failures, count - ends_fatally) &&
                 (!ends_fatally || is_own_failure(&q, failures[count - 1]));
    if (!sound && count > 1)
        keep_chance_failures(&q, failures, count);
    size_t settled = sound ? h->count : failures[0];
    for (size_t i = 0; i < settled; i++)
        job_record(j, &h->steps[i]);
    history_release(&q.repeated);
    return settled;
}
