#include "harness/check/schedule.h"

#include <pthread.h>
#include <stdlib.h>

/* Taking over costs a fresh process. */
enum {
    FEWEST_TO_SHARE = 16
};

struct schedule {
    int workers;
    struct share {
        size_t next, end;
        int64_t reserved;
    } * shares;
    int64_t unreserved;
    pthread_mutex_t lock;
    pthread_mutex_t turn; /* Held while waiting for memory, so that a large case is not starved. */
    pthread_cond_t released;
};

/* A range starts one case early, so that a case which spoils its successor is still found. */
static void assign(struct share *share, size_t start, size_t end)
{
    share->next = start - (start > 0 && start < end);
    share->end = end;
}

schedule *schedule_create(size_t count, int workers, int64_t memory_bytes)
{
    schedule *s = allocate(1, sizeof *s);
    *s = (schedule){.workers = workers,
                    .shares = allocate((size_t)workers, sizeof *s->shares),
                    .unreserved = memory_bytes,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .turn = PTHREAD_MUTEX_INITIALIZER,
                    .released = PTHREAD_COND_INITIALIZER};
    for (size_t i = 0; i < (size_t)workers; i++)
        assign(&s->shares[i], count * i / (size_t)workers, count * (i + 1) / (size_t)workers);
    return s;
}

void schedule_free(schedule *s)
{
    free(s->shares);
    free(s);
}

static size_t left(const struct share *share)
{
    return share->end - share->next;
}

bool schedule_has_work(schedule *s, int worker)
{
    struct share *own = &s->shares[worker], *busiest = own;
    pthread_mutex_lock(&s->lock);
    for (int i = 0; left(own) == 0 && i < s->workers; i++)
        busiest = left(&s->shares[i]) > left(busiest) ? &s->shares[i] : busiest;
    if (busiest != own && left(busiest) >= FEWEST_TO_SHARE) {
        size_t middle = busiest->end - left(busiest) / 2;
        assign(own, middle, busiest->end);
        busiest->end = middle;
    }
    bool has_work = left(own) > 0;
    pthread_mutex_unlock(&s->lock);
    return has_work;
}

bool schedule_take(schedule *s, int worker, size_t *position)
{
    pthread_mutex_lock(&s->lock);
    bool taken = left(&s->shares[worker]) > 0;
    if (taken)
        *position = s->shares[worker].next++;
    pthread_mutex_unlock(&s->lock);
    return taken;
}

void schedule_put_back(schedule *s, int worker, size_t count)
{
    pthread_mutex_lock(&s->lock);
    s->shares[worker].next -= count;
    pthread_mutex_unlock(&s->lock);
}

void schedule_release(schedule *s, int worker, const arena *memory)
{
    arena_trim(memory);
    pthread_mutex_lock(&s->lock);
    s->unreserved += s->shares[worker].reserved;
    s->shares[worker].reserved = 0;
    pthread_cond_signal(&s->released);
    pthread_mutex_unlock(&s->lock);
}

/* A worker keeps its pages from case to case, because new ones are slow to get. It gives them up
 * when another is waiting. */
void schedule_reserve(schedule *s, int worker, int64_t bytes, const arena *memory)
{
    if (pthread_mutex_trylock(&s->turn) != 0) {
        schedule_release(s, worker, memory);
        pthread_mutex_lock(&s->turn);
    }
    struct share *own = &s->shares[worker];
    pthread_mutex_lock(&s->lock);
    while (bytes - own->reserved > s->unreserved)
        pthread_cond_wait(&s->released, &s->lock);
    s->unreserved -= larger(0, bytes - own->reserved);
    own->reserved = larger(own->reserved, bytes);
    pthread_mutex_unlock(&s->lock);
    pthread_mutex_unlock(&s->turn);
}
