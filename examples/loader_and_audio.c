// Two threads outside the frame: a loader that posts, and an audio thread that reads an outlet.
#include <pthread.h>
#include <weft/weft.h>

typedef struct Loaded {
    uint32_t asset;
} Loaded;
WEFT_DECLARE(Loaded);
WEFT_DEFINE(Loaded);

typedef struct PlaySound {
    uint32_t asset;
} PlaySound;
WEFT_DECLARE(PlaySound);
WEFT_DEFINE(PlaySound);

enum { ASSETS = 20 };
static uint32_t loaded, played;

static void *load(void *bus) {
    for (uint32_t asset = 0; asset < ASSETS; asset++) weft_post(bus, Loaded, .asset = asset);
    return NULL;
}

static weft_verdict on_loaded(const weft_event *event, weft_writer *writer, void *user) {
    (void)user;
    loaded++;
    weft_publish(writer, PlaySound, .asset = weft_payload(event, Loaded)->asset);
    return WEFT_HANDLED;
}

// A device's callback would poll instead, which never sleeps.
static void *play(void *outlet) {
    for (const weft_event *event; (event = weft_outlet_wait(outlet, WEFT_FOREVER));)
        played += weft_payload(event, PlaySound)->asset == played;
    for (const weft_event *event; (event = weft_outlet_poll(outlet));) // What came with the wake.
        played += weft_payload(event, PlaySound)->asset == played;
    return NULL;
}

int main(void) {
    weft_bus *bus;
    weft_outlet *sounds;
    if (weft_bus_create(NULL, &bus) || weft_outlet_create(bus, NULL, &sounds)) return 1;
    weft_register(bus, Loaded);
    weft_register(bus, PlaySound);
    weft_subscribe(bus, Loaded, .handler = on_loaded);
    weft_subscribe(bus, PlaySound, .outlet = sounds);

    pthread_t loader, audio;
    if (pthread_create(&loader, NULL, load, bus) || pthread_create(&audio, NULL, play, sounds))
        return 1;
    while (loaded < ASSETS) weft_end_frame(bus, 1.0 / 60);
    weft_outlet_wake(sounds);
    pthread_join(loader, NULL);
    pthread_join(audio, NULL);
    weft_bus_destroy(bus);
    return played != ASSETS;
}
