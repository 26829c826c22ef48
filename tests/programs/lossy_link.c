// A bad network on loopback: passes UDP between the host's port, which is the argument, and whoever
// writes to the port that it prints. It loses one packet in ten, and delays each of the others by
// its own time. It ends after 30 quiet seconds.
#include <arpa/inet.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_HELD = 512, MOST_DELAY_MS = 8, QUIET_MS = 30000 };

static struct Held {
    int64_t due;
    ssize_t size; // Zero if the place is free.
    struct sockaddr_in to;
    unsigned char bytes[1500];
} held[MOST_HELD];

static int64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static uint32_t roll(uint32_t sides) {
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)(state >> 33) % sides;
}

int main(int argc, char **argv) {
    struct sockaddr_in own = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr_in host = own, guest = own, from = own;
    socklen_t length = sizeof own;
    int link = socket(AF_INET, SOCK_DGRAM, 0);
    if (argc != 2 || bind(link, (struct sockaddr *)&own, length) ||
        getsockname(link, (struct sockaddr *)&own, &length))
        return 1;
    host.sin_port = htons((uint16_t)strtol(argv[1], NULL, 10));
    printf("%d\n", ntohs(own.sin_port));
    fflush(stdout);
    size_t next = 0;
    for (int64_t end = now_ms() + QUIET_MS, now; (now = now_ms()) < end;) {
        for (struct Held *at = held; at != held + MOST_HELD; at++) {
            if (at->size <= 0 || at->due > now) continue;
            sendto(link, at->bytes, (size_t)at->size, 0, (struct sockaddr *)&at->to, sizeof at->to);
            at->size = 0;
        }
        if (poll(&(struct pollfd){link, POLLIN, 0}, 1, 1) <= 0) continue;
        struct Held *packet = &held[next++ % MOST_HELD];
        packet->size = recvfrom(link, packet->bytes, sizeof packet->bytes, 0,
                                (struct sockaddr *)&from, &length);
        if (from.sin_port != host.sin_port) guest = from;
        packet->to = from.sin_port == host.sin_port ? guest : host;
        packet->due = now + roll(MOST_DELAY_MS);
        if (roll(10) == 0) packet->size = 0;
        end = now + QUIET_MS;
    }
    return 0;
}
