// Rollback: an input arrives late, so eight frames are simulated again, and each sound plays once.
#include <weft/weft.h>

typedef struct Explosion {
    int damage;
} Explosion;
WEFT_DECLARE(Explosion);
WEFT_DEFINE(Explosion, .fields = WEFT_FIELDS(Explosion, damage));

static int health = 100; // The world, which the game saves itself.

static weft_verdict hurt(const weft_event *event, weft_writer *writer, void *user) {
    (void)writer, (void)user;
    health -= weft_payload(event, Explosion)->damage;
    return WEFT_HANDLED;
}

static void simulate(weft_bus *bus, int frames) {
    while (frames--) weft_end_frame(bus, 1.0 / 60);
}

int main(void) {
    weft_bus *bus;
    weft_outlet *sounds;
    if (weft_bus_create(NULL, &bus) || weft_outlet_create(bus, NULL, &sounds)) return 1;
    weft_register(bus, Explosion);
    weft_subscribe(bus, Explosion, .handler = hurt);
    weft_subscribe(bus, Explosion, .outlet = sounds);
    weft_delay(weft_bus_writer(bus), weft_in_frames(5, 0), Explosion, .damage = 30);
    simulate(bus, 1);

    unsigned char saved[1024];
    size_t size;
    int saved_health = health;
    if (weft_bus_save(bus, saved, sizeof saved, &size)) return 1;
    simulate(bus, 8);

    health = saved_health;
    if (weft_bus_rewind(bus, saved, size)) return 1;
    weft_publish(weft_bus_writer(bus), Explosion, .damage = 5); // What the other player really did.
    while (weft_bus_is_resimulating(bus)) simulate(bus, 1);

    int heard = 0;
    while (weft_outlet_poll(sounds)) heard++;
    weft_bus_destroy(bus);
    return health != 65 || heard != 2;
}
