#ifndef DTP_CORE_PARALLEL_H
#define DTP_CORE_PARALLEL_H

#include <dtphase/core.h>

/* dtp_parallel_for on at most `workers` threads. The task learns which of them it is on. With one
 * worker no team starts, which leaves the threads free for the task itself. */
typedef dtp_status (*dtp_worker_task)(void *context, size_t index, int worker);
dtp_status dtp_parallel_workers(size_t count, int workers, dtp_worker_task task, void *context,
                                const dtp_progress *progress);

/* Long vectors are worked on in chunks of a fixed length, and sums over chunks are added in index
 * order, so that the bits do not depend on the number of threads. */
enum { DTP_CHUNK = 2048 };

static inline size_t dtp_chunk_count(size_t size, size_t chunk) {
    return (size + chunk - 1) / chunk;
}

/* Runs work(context, i, first, count) on each chunk i of [0, size). Threads share the chunks when
 * the `cost` of the whole pass, in multiply-adds, repays waking them. */
typedef void (*dtp_chunk_work)(void *context, size_t index, size_t first, size_t count);
void dtp_for_chunks(size_t size, size_t chunk, double cost, dtp_chunk_work work, void *context);

#endif
