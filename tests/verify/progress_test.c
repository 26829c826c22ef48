// Rule 10, with producers frozen by a signal, and with the kernel watching.
#include "rig.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static sem_t frozen, thawed;
static atomic_bool stop;
static uint32_t sent[2], received[2], accepted_total;

static void freeze(int signal) {
    (void)signal;
    sem_post(&frozen);
    while (sem_wait(&thawed) != 0) continue;
}

// Every kind of producer call. Note and Spark each count up.
static void produce_once(uint32_t round) {
    weft_writer outside = weft_writer_open(bus);
    sent[0] += weft_post(bus, Note, sent[0]) == WEFT_OK;
    weft_fork fork = weft_writer_fork(&outside);
    accepted_total += weft_publish_at(fork, 2, Ping) == WEFT_OK;
    accepted_total += weft_publish_at(fork, 1, Ash, 0) == WEFT_OK;
    weft_writer child = weft_writer_begin(fork, 0);
    accepted_total += weft_publish(&child, Ash, 0) == WEFT_OK;
    weft_writer_use(&child);
    accepted_total += weft_emit(Ping) == WEFT_OK;
    accepted_total += weft_emplace(&child, Alarm, round % 16 ? 4 : 30000) != NULL;
    weft_writer_end(&child);
    accepted_total += weft_delay(&outside, weft_in_frames(1, 0), Ash, 0) == WEFT_OK;
    weft_repeat(&outside, weft_in_seconds(1e9, 1), Ash, 0);
    weft_cancel(&outside, 1);
    sent[1] += weft_publish(&outside, Spark, sent[1]) == WEFT_OK;
    weft_publish(&outside, Stranger, 0);
    weft_writer_end(&outside);
}

static void *produce(void *unused) {
    for (uint32_t round = 0; !stop; round++) produce_once(round);
    return unused;
}

static weft_verdict count_up(const weft_event *event, weft_writer *out, void *counter) {
    (void)out;
    CHECK_EQ(*(const uint32_t *)weft_event_payload(event, NULL), (*(uint32_t *)counter)++);
    return WEFT_HANDLED;
}

TEST(rule_10_progress, a_producer_frozen_anywhere_holds_up_nobody_and_loses_nothing) {
    rig_open(&(weft_bus_desc){.memory_bytes = 4 << 20});
    weft_subscribe(bus, Note, .handler = count_up, .user = &received[0]);
    weft_subscribe(bus, Spark, .handler = count_up, .user = &received[1]);
    WATCH(Other);
    sem_init(&frozen, 0, 0);
    sem_init(&thawed, 0, 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = freeze}, NULL);
    pthread_t producer;
    pthread_create(&producer, NULL, produce, NULL);
    uint64_t state = 1, delivered = 0, freezes = rig_setting("FREEZES", 2000);
    for (uint64_t i = 0; i < freezes; i++) {
        alarm(20); // Turns a hang into a failure.
        for (volatile uint32_t spin = random_below(&state, 60000); spin;) spin--;
        if (i % 2) delivered += end_frame().delivered;
        pthread_kill(producer, SIGUSR1);
        while (sem_wait(&frozen) != 0) continue;
        delivered += end_frame().delivered + end_frame().delivered;
        weft_fork fork = weft_writer_fork(writer);
        weft_writer other = weft_writer_begin(fork, 0);
        CHECK_OK(weft_post(bus, Other, 3));
        CHECK_OK(weft_publish_at(fork, 1, Other, 2));
        CHECK_OK(weft_publish(&other, Other, 1));
        CHECK_OK(weft_writer_end(&other));
        delivered += end_frame().delivered - 3;
        CHECK_SEEN("1 2 3");
        sem_post(&thawed);
    }
    stop = true;
    pthread_join(producer, NULL);
    delivered += end_frame().delivered + end_frame().delivered;
    CHECK(sent[0] > 0);
    CHECK(received[0] == sent[0]);
    CHECK(received[1] == sent[1]);
    CHECK_EQ(delivered, (uint64_t)sent[0] + sent[1] + accepted_total);
}

TEST(rule_10_progress, producers_make_no_system_call_and_no_allocation) {
    rig_open(&(weft_bus_desc){.memory_bytes = 4 << 20});
    pid_t child = fork();
    if (child == 0) {
        struct sock_filter only_exit[] = {
            BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
            BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)};
        size_t calls = heap.calls, bytes = mallinfo2().uordblks;
        if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
            prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, only_exit}))
            _exit(2);
        for (uint32_t round = 0; round < 5000; round++)
            produce_once(round); // Well past the budget.
        _exit(sent[0] == 5000 || heap.calls != calls || mallinfo2().uordblks != bytes);
    }
    int status;
    waitpid(child, &status, 0);
    CHECK_EQ(status, 0);
}
