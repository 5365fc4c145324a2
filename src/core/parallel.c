#include "core/parallel.h"
#include "core/status.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>

/* About 100 microseconds of streaming arithmetic. */
static const double COST_WORTH_SHARING = 1e6;

void dtp_set_threads(int threads) { omp_set_num_threads(threads > 0 ? threads : 1); }

int dtp_threads(void) { return omp_in_parallel() ? 1 : omp_get_max_threads(); }

typedef struct {
    size_t count;
    dtp_worker_task task;
    void *context;
    const dtp_progress *progress;
    atomic_size_t next;
    size_t done, first_failure;
    dtp_status status;
    char message[DTP_MESSAGE_SIZE];
    omp_lock_t lock;
} queue;

/* Tasks are handed out in order, so every task below a failing one has started and will finish. */
static void drain(queue *q, int worker) {
    for (size_t i = q->next++; i < q->count; i = q->next++) {
        dtp_status status = q->task(q->context, i, worker);
        if (status == DTP_OK && !q->progress) continue;
        omp_set_lock(&q->lock);
        if (status == DTP_OK) {
            q->progress->report(q->progress->context, (double)++q->done / (double)q->count);
        } else if (i < q->first_failure) {
            q->next = q->count;
            q->first_failure = i;
            q->status = status;
            snprintf(q->message, sizeof q->message, "%s", dtp_last_error());
        }
        omp_unset_lock(&q->lock);
    }
}

dtp_status dtp_parallel_workers(size_t count, int workers, dtp_worker_task task, void *context,
                                const dtp_progress *progress) {
    queue q = {.count = count,
               .task = task,
               .context = context,
               .progress = progress,
               .first_failure = count};
    omp_init_lock(&q.lock);
    if ((size_t)workers > count) workers = (int)count;
    if (workers > 1) {
#pragma omp parallel num_threads(workers)
        drain(&q, omp_get_thread_num());
    } else {
        drain(&q, 0);
    }
    omp_destroy_lock(&q.lock);
    return q.status == DTP_OK ? DTP_OK : dtp_fail(q.status, "%s", q.message);
}

typedef struct {
    dtp_task task;
    void *context;
} plain_task;

static dtp_status run_plain(void *context, size_t index, int worker) {
    (void)worker;
    const plain_task *plain = context;
    return plain->task(plain->context, index);
}

dtp_status dtp_parallel_for(size_t count, dtp_task task, void *context,
                            const dtp_progress *progress) {
    plain_task plain = {task, context};
    return dtp_parallel_workers(count, dtp_threads(), run_plain, &plain, progress);
}

static void run_chunk(size_t size, size_t chunk, size_t i, dtp_chunk_work work, void *context) {
    size_t first = i * chunk;
    work(context, i, first, size - first < chunk ? size - first : chunk);
}

void dtp_for_chunks(size_t size, size_t chunk, double cost, dtp_chunk_work work, void *context) {
    size_t chunks = dtp_chunk_count(size, chunk);
    if (chunks > 1 && cost >= COST_WORTH_SHARING && dtp_threads() > 1) {
#pragma omp parallel for schedule(static)
        for (size_t i = 0; i < chunks; i++) run_chunk(size, chunk, i, work, context);
    } else {
        for (size_t i = 0; i < chunks; i++) run_chunk(size, chunk, i, work, context);
    }
}
