#include "link.h"

#include <enet/enet.h>
#include <stdio.h>
#include <stdlib.h>

enum { BACKLOG = 32, JOIN_MS = 10000, SILENCE_MS = 5000, FAREWELL_MS = 1000 };

/// A stretch of frames.
typedef struct Stretch {
    uint64_t first, count;
} Stretch;

typedef struct Packet {
    uint64_t seed, crowd;
    uint64_t pads_heard, hashes_heard;
    Stretch pads_for, hashes_for;
    Pad pads[BACKLOG];
    uint64_t hashes[BACKLOG];
} Packet;

struct Link {
    ENetHost *host;
    ENetPeer *peer; // NULL once the other has gone.
    uint32_t other; // That one's number as a player.
    Packet next;
    uint64_t hashes_acknowledged;
    bool differs; // The other plays another game. It is told so on parting.
};

static bool complain(const char *what, const char *address) {
    fprintf(stderr, "weft-sandbox: %s%s\n", what, address);
    return false;
}

static bool refuse(Link *link) {
    link->differs = true;
    return complain("the other player has another --seed, --entities or release", "");
}

static bool meet(Link *link, const Options *options) {
    ENetAddress address = {.port = (enet_uint16)options->port};
    if (enet_address_set_host(&address, options->address) != 0)
        return complain("there is no such address: ", options->address);
    link->host = enet_host_create(options->host ? &address : NULL, 1, 1, 0, 0);
    if (!link->host)
        return complain("cannot open a socket at ", options->host ? options->host : "all");
    if (options->host) {
        enet_socket_get_address(link->host->socket, &address);
        printf("waiting on port %u\n", address.port);
        fflush(stdout);
    } else {
        enet_host_connect(link->host, &address, 1, 0);
    }
    for (ENetEvent event; !link->peer;) {
        int found = enet_host_service(link->host, &event, JOIN_MS);
        if (found > 0 && event.type == ENET_EVENT_TYPE_CONNECT)
            link->peer = event.peer;
        else if (!options->host || found < 0)
            return complain("nobody answers at ", options->host ? options->host : options->join);
    }
    enet_peer_timeout(link->peer, 0, SILENCE_MS, SILENCE_MS);
    enet_peer_throttle_configure(link->peer, ENET_PEER_PACKET_THROTTLE_INTERVAL,
                                 ENET_PEER_PACKET_THROTTLE_SCALE, 0);
    return true;
}

Link *link_open(const Options *options) {
    Link *link = enet_initialize() == 0 ? calloc(1, sizeof *link) : NULL;
    if (!link) {
        complain("cannot start the network", "");
        return NULL;
    }
    link->other = options->host ? 1 : 0;
    link->next.seed = (uint64_t)options->seed;
    link->next.crowd = (uint64_t)options->entities;
    if (meet(link, options)) return link;
    link_close(link);
    return NULL;
}

// Neither match runs more than its guesses ahead of the other's, so there is room while that lasts.
void link_queue(Link *link, const Pad *pad) {
    if (link->peer && link->next.pads_for.count < BACKLOG)
        link->next.pads[link->next.pads_for.count++] = *pad;
}

static void take_acknowledgements(Link *link, const Packet *packet) {
    Stretch *queued = &link->next.pads_for;
    uint64_t done = packet->pads_heard - queued->first;
    if (done <= queued->count) {
        queued->first += done;
        queued->count -= done;
        memmove(link->next.pads, link->next.pads + done, queued->count * sizeof(Pad));
    }
    if (packet->hashes_heard > link->hashes_acknowledged)
        link->hashes_acknowledged = packet->hashes_heard;
}

static bool receive(Link *link, weft_rollback *match, const ENetPacket *bytes) {
    Packet packet = {0}, *own = &link->next;
    if (bytes->dataLength == sizeof packet) memcpy(&packet, bytes->data, sizeof packet);
    if (packet.seed != own->seed || packet.crowd != own->crowd || packet.pads_for.count > BACKLOG ||
        packet.hashes_for.count > BACKLOG)
        return refuse(link);
    take_acknowledgements(link, &packet);
    for (uint64_t i; (i = own->pads_heard - packet.pads_for.first) < packet.pads_for.count;
         own->pads_heard++) {
        if (!pad_is_sound(&packet.pads[i]))
            return complain("the other player's input is impossible", "");
        if (weft_rollback_input(match, link->other, own->pads_heard, &packet.pads[i])) return false;
    }
    for (uint64_t i; (i = own->hashes_heard - packet.hashes_for.first) < packet.hashes_for.count;
         own->hashes_heard++)
        if (weft_rollback_compare(match, own->hashes_heard, packet.hashes[i]) == WEFT_LIMIT)
            return false;
    return true;
}

static void send_next(Link *link, const weft_rollback *match) {
    Stretch *frames = &link->next.hashes_for;
    *frames = (Stretch){link->hashes_acknowledged, 0};
    while (frames->count < BACKLOG && !weft_rollback_hash(match, frames->first + frames->count,
                                                          &link->next.hashes[frames->count]))
        frames->count++;
    ENetPacket *packet =
        enet_packet_create(&link->next, sizeof link->next, ENET_PACKET_FLAG_UNSEQUENCED);
    if (packet && enet_peer_send(link->peer, 0, packet) != 0) enet_packet_destroy(packet);
}

bool link_exchange(Link *link, weft_rollback *match, uint32_t milliseconds) {
    bool sound = true;
    if (link->peer) send_next(link, match);
    for (ENetEvent event;
         link->peer && sound && enet_host_service(link->host, &event, milliseconds) > 0;
         milliseconds = 0) {
        if (event.type == ENET_EVENT_TYPE_DISCONNECT) {
            link->peer = NULL;
            sound = event.data ? refuse(link)
                               : !weft_rollback_leave(match, link->other, link->next.pads_heard);
        } else if (event.type == ENET_EVENT_TYPE_RECEIVE) {
            sound = receive(link, match, event.packet);
            enet_packet_destroy(event.packet);
        }
    }
    return sound;
}

bool link_has_settled(const Link *link, uint64_t frames) {
    return !link->peer ||
           (link->hashes_acknowledged >= frames && link->next.hashes_heard >= frames);
}

void link_close(Link *link) {
    if (!link) return;
    if (link->peer) enet_peer_disconnect_later(link->peer, link->differs);
    for (ENetEvent event; link->peer && enet_host_service(link->host, &event, FAREWELL_MS) > 0;) {
        if (event.type == ENET_EVENT_TYPE_RECEIVE) enet_packet_destroy(event.packet);
        if (event.type == ENET_EVENT_TYPE_DISCONNECT) link->peer = NULL;
    }
    if (link->host) enet_host_destroy(link->host);
    enet_deinitialize();
    free(link);
}
