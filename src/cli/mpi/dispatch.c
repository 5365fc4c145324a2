/* Rank 0 hands out trials as ranks become free. Its main thread only talks, and sleeps in between,
 * while a second thread runs trials like any other rank. */
#include "cli/mpi/protocol.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    size_t first, count;
} order;

typedef struct {
    dtp_amp_options options;
    const dtp_trial *trials;
    size_t count;
    dtp_trial_sink sink;
    void *context;
    int ranks, threads;
    order *orders; /* each rank's latest */
    /* The lock guards these, and the sink. */
    pthread_mutex_t lock;
    size_t next;
    cli_done_reply outcome;
} dispatch;

/* Guided scheduling: long orders at first, for few messages, and short ones at the end, so that
 * ranks finish together even if one is several times slower. */
static bool take_order(dispatch *d, int rank) {
    pthread_mutex_lock(&d->lock);
    size_t left = d->outcome.status == DTP_OK ? d->count - d->next : 0;
    size_t count = (left / (8 * (size_t)d->ranks * (size_t)d->threads) + 1) * (size_t)d->threads;
    if (count > CLI_MAX_ORDER) count = CLI_MAX_ORDER;
    if (count > left) count = left;
    d->orders[rank] = (order){d->next, count};
    d->next += count;
    pthread_mutex_unlock(&d->lock);
    return count > 0;
}

/* Keeps the first failure, and returns it. */
static dtp_status record(dispatch *d, dtp_status status, const char *reason) {
    pthread_mutex_lock(&d->lock);
    if (status != DTP_OK && d->outcome.status == DTP_OK) {
        d->outcome.status = status;
        snprintf(d->outcome.reason, sizeof d->outcome.reason, "%s", reason);
    }
    status = d->outcome.status;
    pthread_mutex_unlock(&d->lock);
    return status;
}

static dtp_status deliver(dispatch *d, int rank, size_t position, const dtp_trial_result *result) {
    pthread_mutex_lock(&d->lock);
    dtp_status status = d->sink(d->context, d->orders[rank].first + position, result);
    pthread_mutex_unlock(&d->lock);
    return record(d, status, dtp_last_error());
}

static dtp_status deliver_own(void *context, size_t position, const dtp_trial_result *result) {
    return deliver(context, CLI_ROOT, position, result);
}

static void *work(void *context) {
    dispatch *d = context;
    const order *own = &d->orders[CLI_ROOT];
    dtp_set_threads(d->threads);
    while (take_order(d, CLI_ROOT)) {
        dtp_status status =
            dtp_trials_run(&d->options, d->trials + own->first, own->count, deliver_own, d);
        record(d, status, dtp_last_error());
    }
    return NULL;
}

static bool send_order(dispatch *d, int rank) {
    if (!take_order(d, rank)) return false;
    MPI_Send(d->trials + d->orders[rank].first, (int)(d->orders[rank].count * sizeof(dtp_trial)),
             MPI_BYTE, rank, CLI_ORDER_TRIALS, MPI_COMM_WORLD);
    return true;
}

/* Returns when every other rank is idle. */
static void coordinate(dispatch *d) {
    int busy = 0;
    for (int rank = 1; rank < d->ranks; rank++) busy += send_order(d, rank);
    for (bool stopping = false; busy > 0;) {
        union {
            cli_result_reply trial;
            cli_done_reply done;
        } reply;
        MPI_Status about = cli_mpi_await(MPI_ANY_SOURCE, MPI_ANY_TAG);
        int rank = about.MPI_SOURCE;
        MPI_Recv(&reply, sizeof reply, MPI_BYTE, rank, about.MPI_TAG, MPI_COMM_WORLD, &about);
        bool done = about.MPI_TAG == CLI_REPLY_DONE;
        dtp_status status = done ? record(d, reply.done.status, reply.done.reason)
                                 : deliver(d, rank, reply.trial.position, &reply.trial.result);
        if (done && !send_order(d, rank)) busy--;
        if (status == DTP_OK || stopping) continue;
        stopping = true;
        for (rank = 1; rank < d->ranks; rank++)
            MPI_Send(NULL, 0, MPI_BYTE, rank, CLI_ORDER_STOP, MPI_COMM_WORLD);
    }
}

dtp_status cli_mpi_dispatch(void *self, const dtp_amp_options *options, const dtp_trial *trials,
                            size_t count, dtp_trial_sink sink, void *context) {
    dispatch d = {*options,
                  trials,
                  count,
                  sink,
                  context,
                  .threads = dtp_threads(),
                  .lock = PTHREAD_MUTEX_INITIALIZER};
    MPI_Comm_size(MPI_COMM_WORLD, &d.ranks);
    int asked = d.threads == *(const int *)self ? 0 : d.threads;
    for (int rank = 1; rank < d.ranks; rank++)
        MPI_Send(&asked, sizeof asked, MPI_BYTE, rank, CLI_ORDER_OPTIONS, MPI_COMM_WORLD);
    dtp_status status = cli_mpi_share(&d.options);
    if (status != DTP_OK) return status;
    d.orders = calloc((size_t)d.ranks, sizeof(order));
    pthread_t worker;
    if (d.orders && pthread_create(&worker, NULL, work, &d) == 0) {
        coordinate(&d);
        pthread_join(worker, NULL);
    } else {
        record(&d, DTP_ERROR_MEMORY, "no memory for a thread");
    }
    free(d.orders);
    return d.outcome.status == DTP_OK ? DTP_OK : dtp_fail(d.outcome.status, "%s", d.outcome.reason);
}
