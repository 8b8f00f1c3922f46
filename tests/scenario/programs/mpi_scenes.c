/* Four ranks with known delays, counts and bytes. test_mpi_*.py say what each scene must give. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>

#include "cases.h"

#define WORLD MPI_COMM_WORLD

/* Phases named by a text, for the rest of the block. */
#define PHASE(name) TRACER_SCOPE(tracer_phase_define(tracer_default(), name))

enum { RANKS = 4, LATE_MS = 200, MANY = 100 };

static int rank, data[1000], more[1000];

static void work(const char *name, int ms)
{
    PHASE(name);
    usleep((useconds_t)ms * 1000);
}

static void step(void)
{
    work("prepare", 20);
    work("compute", rank == 2 ? 120 : 20);
    work("pack", 20);
    PHASE("exchange");
    MPI_Sendrecv(data, 2, MPI_INT, (rank + 1) % RANKS, 0, more, 2, MPI_INT,
                 (rank + RANKS - 1) % RANKS, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Allreduce(data, more, 1, MPI_INT, MPI_SUM, WORLD);
}

static void imbalance(void)
{
    for (int i = 0; i < 5; i++)
        step();
}

static void killed(void)
{
    step();
    step();
    MPI_Barrier(WORLD);
    MPI_Gather(data, 1, MPI_INT, more, 1, MPI_INT, 1, WORLD); /* so that all have come this far */
    if (rank == 1) {
        PHASE("doomed");
        raise(SIGKILL);
    }
    MPI_Recv(more, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
}

/* Each rank waits for the next, and only the last has work. */
static void chain(void)
{
    if (rank == RANKS - 1)
        work("read", LATE_MS);
    else
        MPI_Recv(data, 1, MPI_INT, rank + 1, 0, WORLD, MPI_STATUS_IGNORE);
    if (rank > 0)
        MPI_Send(data, 1, MPI_INT, rank - 1, 0, WORLD);
}

static void receive_by(const char *way)
{
    MPI_Request request;
    MPI_Message message;
    if (strcmp(way, "probe") == 0)
        MPI_Probe(1, 0, WORLD, MPI_STATUS_IGNORE);
    if (strcmp(way, "probes") == 0) {
        MPI_Probe(1, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Probe(MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Sendrecv(data, 1, MPI_INT, 0, 1, more, 1, MPI_INT, 0, 1, WORLD, MPI_STATUS_IGNORE);
    }
    if (strcmp(way, "mprobe") == 0) {
        MPI_Mprobe(1, 0, WORLD, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(more, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    } else if (strcmp(way, "irecv") == 0) {
        MPI_Irecv(more, 1, MPI_INT, 1, 0, WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        MPI_Recv(more, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
    }
}

static void meet_by(const char *way, MPI_Comm half)
{
    MPI_Request request = MPI_REQUEST_NULL;
    if (strcmp(way, "ssend") == 0 || strcmp(way, "issend") == 0) {
        if (rank == 1)
            MPI_Recv(more, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
        else if (rank == 0 && *way == 's')
            MPI_Ssend(data, 1, MPI_INT, 1, 0, WORLD);
        else if (rank == 0)
            MPI_Issend(data, 1, MPI_INT, 1, 0, WORLD, &request);
    } else if (strcmp(way, "bcast") == 0) {
        MPI_Bcast(data, 1, MPI_INT, 1, WORLD);
    } else if (strcmp(way, "large bcast") == 0) {
        static char large[1 << 20];
        MPI_Bcast(large, sizeof large, MPI_CHAR, 1, half);
    } else if (strcmp(way, "reduce") == 0) {
        MPI_Reduce(data, more, 1, MPI_INT, MPI_SUM, 0, WORLD);
    } else if (strcmp(way, "scan") == 0) {
        MPI_Scan(data, more, 1, MPI_INT, MPI_SUM, WORLD);
    } else if (strcmp(way, "ibarrier") == 0) {
        MPI_Ibarrier(WORLD, &request);
    } else if (strcmp(way, "half") == 0) {
        MPI_Barrier(half);
    } else if (rank == 1) {
        MPI_Send(data, 1, MPI_INT, 0, 0, WORLD);
    } else if (rank == 0) {
        receive_by(way);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
}

/* Rank 1 is late each time. */
static void waits(void)
{
    static const char *const ways[] = {"recv",   "irecv",  "probe",      "mprobe", "ssend",
                                       "issend", "bcast",  "reduce",     "scan",   "ibarrier",
                                       "half",   "probes", "large bcast"};
    MPI_Comm half;
    MPI_Comm_split(WORLD, rank % 2, 0, &half);
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        MPI_Barrier(WORLD);
        if (rank == 1)
            work("late", LATE_MS);
        PHASE(ways[i]);
        meet_by(ways[i], half);
    }
}

/* ---- Each part of `kinds` has a communicator of its own name. ---- */
/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows only Wait and Waitall */

static MPI_Comm named(const char *name, MPI_Comm comm)
{
    MPI_Comm_set_name(comm, name);
    return comm;
}

static MPI_Comm fresh(const char *name)
{
    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    return named(name, comm);
}

static void modes(MPI_Comm comm)
{
    static char buffer[4096];
    MPI_Request in[8], out[4];
    MPI_Buffer_attach(buffer, sizeof buffer);
    for (int i = 0; i < 8; i++)
        MPI_Irecv(more + 10 * i, 10, MPI_INT, rank ^ 1, i, comm, &in[i]);
    MPI_Barrier(comm);
    MPI_Send(data, 1, MPI_INT, rank ^ 1, 0, comm);
    MPI_Bsend(data, 2, MPI_INT, rank ^ 1, 1, comm);
    MPI_Rsend(data, 3, MPI_INT, rank ^ 1, 2, comm);
    MPI_Ssend(data, 4, MPI_INT, rank ^ 1, 3, comm);
    MPI_Isend(data, 5, MPI_INT, rank ^ 1, 4, comm, &out[0]);
    MPI_Ibsend(data, 6, MPI_INT, rank ^ 1, 5, comm, &out[1]);
    MPI_Irsend(data, 7, MPI_INT, rank ^ 1, 6, comm, &out[2]);
    MPI_Issend(data, 8, MPI_INT, rank ^ 1, 7, comm, &out[3]);
    MPI_Request_free(&out[0]);
    int index, flag = 0, count, indexes[8];
    MPI_Status statuses[8];
    MPI_Waitany(8, in, &index, MPI_STATUS_IGNORE);
    while (!flag)
        MPI_Testany(8, in, &index, &flag, statuses);
    for (MPI_Waitsome(8, in, &count, indexes, statuses); count != MPI_UNDEFINED;)
        MPI_Testsome(8, in, &count, indexes, statuses);
    for (flag = 0; !flag;)
        MPI_Testall(4, out, &flag, statuses);
}

static void persistent(MPI_Comm comm)
{
    MPI_Request both[2];
    MPI_Status statuses[2];
    MPI_Recv_init(more, 3, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &both[0]);
    MPI_Send_init(data, 3, MPI_INT, rank ^ 1, 9, comm, &both[1]);
    for (int i = 0; i < 5; i++) {
        MPI_Startall(2, both);
        MPI_Waitall(2, both, statuses);
        CHECK(statuses[0].MPI_TAG == 9);
    }
    MPI_Waitall(2, both, statuses); /* which are inactive */
    MPI_Request_free(&both[0]);
    MPI_Request_free(&both[1]);
}

/* The receives complete last first, and each message has another size. */
static void backwards(MPI_Comm comm)
{
    static int room[MANY][MANY];
    MPI_Request in[MANY], out[MANY];
    MPI_Status *volatile ignored = MPI_STATUSES_IGNORE;
    for (int i = 0; i < MANY; i++)
        MPI_Irecv(room[i], MANY, MPI_INT, rank ^ 1, 0, comm, &in[i]);
    for (int i = 0; i < MANY; i++)
        MPI_Isend(data, i + 1, MPI_INT, rank ^ 1, 0, comm, &out[i]);
    MPI_Comm_free(&comm);
    MPI_Waitall(MANY, out, ignored);
    for (int i = MANY; i-- > 0;)
        MPI_Wait(&in[i], MPI_STATUS_IGNORE);
}

/* Of all this, only the last is a message. */
static void nothing(MPI_Comm comm)
{
    MPI_Request request;
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Irecv(more, 1, MPI_INT, rank ^ 1, 0, comm, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Sendrecv(data, 1, MPI_INT, MPI_PROC_NULL, 0, more, 1, MPI_INT, MPI_PROC_NULL, 0, comm,
                 MPI_STATUS_IGNORE);
    MPI_Irecv(more, 1, MPI_INT, MPI_PROC_NULL, 0, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(MPI_Send(data, 1, MPI_INT, RANKS, 0, comm) != MPI_SUCCESS);
    CHECK(MPI_Isend(data, -1, MPI_INT, 0, 0, comm, &request) != MPI_SUCCESS);
    MPI_Barrier(comm);
    MPI_Sendrecv_replace(more, 0, MPI_INT, rank ^ 1, 0, rank ^ 1, 0, comm, MPI_STATUS_IGNORE);
}

static void matched(MPI_Comm comm)
{
    MPI_Request out, in;
    MPI_Message message;
    MPI_Datatype strided;
    MPI_Type_vector(3, 2, 5, MPI_INT, &strided);
    MPI_Type_commit(&strided);
    MPI_Isend(data, 2, strided, rank ^ 1, 0, comm, &out);
    for (int flag = 0; !flag;)
        MPI_Improbe(MPI_ANY_SOURCE, 0, comm, &flag, &message, MPI_STATUS_IGNORE);
    MPI_Imrecv(more, 100, MPI_INT, &message, &in);
    MPI_Wait(&in, MPI_STATUS_IGNORE);
    MPI_Wait(&out, MPI_STATUS_IGNORE);
    MPI_Type_free(&strided);
}

/* Each sends one more int than its rank in the job to the next, or in the other group to its like.
 */
static void pass_on(MPI_Comm comm)
{
    int own, size, is_inter;
    MPI_Comm_rank(comm, &own);
    MPI_Comm_size(comm, &size);
    MPI_Comm_test_inter(comm, &is_inter);
    MPI_Sendrecv(data, rank + 1, MPI_INT, (own + !is_inter) % size, 0, more, RANKS, MPI_INT,
                 MPI_ANY_SOURCE, 0, comm, MPI_STATUS_IGNORE);
}

static void communicators(void)
{
    MPI_Comm half, inter, other;
    MPI_Request request;
    MPI_Group group;
    pass_on(MPI_COMM_SELF);
    MPI_Comm_split(WORLD, rank % 2, -rank, &half);
    pass_on(half);
    MPI_Intercomm_create(half, 0, WORLD, 3 - rank % 2, 7, &inter);
    pass_on(named("inter", inter));
    MPI_Bcast(data, 1, MPI_INT, rank % 2 ? 0 : rank == 2 ? MPI_ROOT : MPI_PROC_NULL, inter);
    MPI_Intercomm_merge(inter, rank % 2, &other);
    pass_on(named("merged", other));
    MPI_Comm_idup(half, &other, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    pass_on(named("idup", other));
    MPI_Cart_create(WORLD, 2, (int[]){2, 2}, (int[]){1, 1}, 0, &other);
    MPI_Cart_sub(named("grid", other), (int[]){0, 1}, &other);
    pass_on(named("row", other));
    MPI_Comm_group(half, &group);
    MPI_Comm_create_group(WORLD, group, rank % 2, &other);
    pass_on(named("of a group", other));
    PMPI_Comm_split(WORLD, 0, -rank, &other);
    pass_on(named("unseen", other));
    MPI_Barrier(other);
    for (int i = 0; i < 3; i++) { /* which get the same handle */
        MPI_Comm_split(WORLD, 0, (rank + i) % RANKS, &other);
        pass_on(named("again", other));
        MPI_Comm_free(&other);
    }
}

static void kinds(void)
{
    modes(fresh("modes"));
    persistent(fresh("persistent"));
    backwards(fresh("backwards"));
    nothing(fresh("nothing"));
    matched(fresh("matched"));
    communicators();
}

static void collectives(void)
{
    const int counts[] = {1, 2, 3, 4}, places[] = {0, 40, 80, 120};
    const int own[] = {rank + 1, rank + 1, rank + 1, rank + 1};
    const MPI_Datatype types[] = {MPI_INT, MPI_INT, MPI_INT, MPI_INT};
    void *to_root = rank == 1 ? MPI_IN_PLACE : data;
    MPI_Request requests[2];
    MPI_Bcast(data, 2, MPI_INT, 1, WORLD);
    MPI_Gather(to_root, 2, rank == 1 ? MPI_DATATYPE_NULL : MPI_INT, more, 2, MPI_INT, 1, WORLD);
    MPI_Gatherv(data, rank + 1, MPI_INT, more, rank == 1 ? counts : NULL, places, MPI_INT, 1,
                WORLD);
    MPI_Scatter(more, 2, MPI_INT, to_root, 2, MPI_INT, 1, WORLD);
    MPI_Scatterv(more, rank == 1 ? counts : NULL, places, MPI_INT, data, rank + 1, MPI_INT, 1,
                 WORLD);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, more, 2, MPI_INT, WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, more, counts, places, MPI_INT, WORLD);
    MPI_Alltoall(data, 2, MPI_INT, more, 2, MPI_INT, WORLD);
    MPI_Alltoallv(data, counts, places, MPI_INT, more, own, places, MPI_INT, WORLD);
    MPI_Alltoallw(data, counts, places, types, more, own, places, types, WORLD);
    MPI_Reduce_scatter(data, more, counts, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce_scatter_block(data, more, 2, MPI_INT, MPI_SUM, WORLD);
    MPI_Scan(data, more, 2, MPI_INT, MPI_SUM, WORLD);
    MPI_Exscan(data, more, 2, MPI_INT, MPI_SUM, WORLD);
    MPI_Ireduce(data, more, 2, MPI_INT, MPI_SUM, 1, WORLD, &requests[0]);
    MPI_Iallreduce(data, more + 10, 2, MPI_INT, MPI_SUM, WORLD, &requests[1]);
    MPI_Wait(&requests[rank % 2], MPI_STATUS_IGNORE);
    MPI_Wait(&requests[1 - rank % 2], MPI_STATUS_IGNORE);
}

enum { THREADS = 3 };

static MPI_Request handed_over[THREADS];

static void *exchange(void *argument)
{
    int tag = (int)((MPI_Request *)argument - handed_over), out = 0, in;
    MPI_Request both[2];
    MPI_Status statuses[2];
    for (int i = 0; i < MANY; i++) {
        MPI_Irecv(&in, 1, MPI_INT, rank ^ 1, tag, WORLD, &both[0]);
        MPI_Isend(&out, 1, MPI_INT, rank ^ 1, tag, WORLD, &both[1]);
        for (int flag = 0; !flag; sched_yield())
            MPI_Testall(2, both, &flag, statuses);
    }
    MPI_Irecv(&more[tag], 1, MPI_INT, rank ^ 1, tag, WORLD, argument);
    return NULL;
}

/* The last receive of each thread is completed by the main one. */
static void threads(void)
{
    pthread_t all[THREADS];
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&all[i], NULL, exchange, &handed_over[i]) == 0);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(all[i], NULL);
        MPI_Send(data, 1, MPI_INT, rank ^ 1, i, WORLD);
        MPI_Wait(&handed_over[i], MPI_STATUS_IGNORE);
    }
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

/* Each rank defines its phases, counters and keys in another order, and leaves one open. */
static void own_events(void)
{
    char name[16];
    for (int i = 0; i < RANKS; i++) {
        int number = (rank + i) % RANKS;
        snprintf(name, sizeof name, "n%d", number);
        PHASE(name);
        tracer_counter_add(tracer_counter_define(tracer_default(), name, ""), number + 1);
        tracer_annotate(tracer_default(), name, name);
    }
    PHASE("outer");
    tracer_phase_begin(tracer_phase_define(tracer_default(), "left open"));
}

static void opens_late(void)
{
    char base[32];
    snprintf(base, sizeof base, "late/%d", rank);
    tracer_set_default(tracer_open(base, NULL));
    pass_on(WORLD);
}

static void *help(void *unused)
{
    work("help", 0);
    return unused;
}

static void has_a_helper(void)
{
    pthread_t helper;
    CHECK(pthread_create(&helper, NULL, help, NULL) == 0 && pthread_join(helper, NULL) == 0);
    pass_on(WORLD);
}

static void hands_over(void)
{
    tracer_channel_t *queue = tracer_channel_define(tracer_default(), "queue");
    if (rank == 0)
        tracer_channel_send(queue, 1, 10);
    pass_on(WORLD);
    if (rank == 1)
        tracer_channel_receive(queue, 1);
}

static void after_a_group(void)
{
    MPI_Group all, two;
    MPI_Comm gathered, copy;
    MPI_Comm_group(WORLD, &all);
    MPI_Group_incl(all, 2, (int[]){0, 1}, &two);
    if (rank < 2)
        MPI_Comm_create_group(WORLD, two, 0, &gathered);
    MPI_Comm_dup(WORLD, &copy);
    pass_on(named("copy", copy));
}

static int clean_up(MPI_Comm comm, int key, void *value, void *unused)
{
    (void)comm, (void)key, (void)value, (void)unused;
    if (rank == 1)
        work("flush", LATE_MS);
    MPI_Barrier(WORLD);
    if (rank == 2)
        work("close", 2 * LATE_MS);
    return MPI_SUCCESS;
}

/* As libraries do, in a callback that MPI_Finalize runs. */
static void cleans_up(void)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, clean_up, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

int main(int argc, char **argv)
{
    static const test_case cases[] = {CASE(imbalance),    CASE(killed),
                                      CASE(chain),        CASE(waits),
                                      CASE(kinds),        CASE(collectives),
                                      CASE(threads),      CASE(own_events),
                                      CASE(opens_late),   CASE(hands_over),
                                      CASE(has_a_helper), CASE(after_a_group),
                                      CASE(cleans_up),    {0}};
    int wanted = strcmp(argv[1], "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, given;
    MPI_Init_thread(&argc, &argv, wanted, &given);
    CHECK(given >= wanted);
    MPI_Comm_rank(WORLD, &rank);
    run_case(argc, argv, cases);
    MPI_Finalize();
    work("after", 0);
    return 0;
}
