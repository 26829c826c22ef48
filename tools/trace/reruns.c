#include "reruns.h"

#include <stdlib.h>

// A match starts each frame with an input for each player.
static void add_inputs(json_t *inputs, Frame frame) {
    static const char name[] = "weft_rollback_input";
    for (Entry entry;
         weft_frame_next_event_(&frame, &entry) && entry.seen.origin == WEFT_FROM_SENT;)
        if (strcmp(entry.seen.type->name, name) == 0)
            json_array_append_new(inputs, json_string(payload_text(&entry) + strlen(name)));
}

static json_t *wrong_guesses(const json_t *runs, const json_t *inputs) {
    json_t *guesses = json_array();
    for (size_t player = 0; player < json_array_size(inputs); player++) {
        json_t *last = json_array_get(inputs, player);
        for (size_t run = 0; run < json_array_size(runs); run++) {
            json_t *guess = json_array_get(json_array_get(runs, run), player);
            if (!guess || json_equal(guess, last) ||
                json_equal(guess, json_array_get(inputs, player)))
                continue;
            json_array_append_new(
                guesses, json_pack("{sI sO}", "player", (json_int_t)player, "text", guess));
            last = guess;
        }
    }
    if (json_array_size(guesses)) return guesses;
    json_decref(guesses);
    return NULL;
}

Reruns reruns_find(Source *source) {
    Reruns reruns = {0};
    if (!source->reader.abandoned.count) return reruns;
    source_start_over(source);
    source->reader.with_abandoned = true;
    json_t *waiting = json_object(); // From a frame's number to the inputs of each run of it.
    uint64_t ended = 0;
    for (Frame frame; source_next(source, &frame);) {
        if (frame.header.ending != ENDS_FRAME) continue;
        const char *key = (const char *)&frame.header.number;
        json_t *inputs = json_array(), *runs = json_object_getn(waiting, key, sizeof(uint64_t));
        add_inputs(inputs, frame);
        if (frame.abandoned) {
            if (!runs)
                json_object_setn_new_nocheck(waiting, key, sizeof(uint64_t), runs = json_array());
            json_array_append(runs, inputs);
        } else if (runs) {
            *list_add(&reruns.frames, 1) =
                (Rerun){ended, json_array_size(runs), wrong_guesses(runs, inputs)};
            json_object_deln(waiting, key, sizeof(uint64_t));
        }
        json_decref(inputs);
        *(frame.abandoned ? &reruns.abandoned : &ended) += 1;
    }
    json_decref(waiting);
    source->reader.with_abandoned = false;
    source_start_over(source);
    return reruns;
}

void reruns_free(Reruns *reruns) {
    for (size_t i = 0; i < reruns->frames.count; i++) json_decref(reruns->frames.at[i].guesses);
    free(reruns->frames.at);
}
