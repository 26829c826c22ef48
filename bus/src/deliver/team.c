// A team's loop is its first listener's, if that is a typed handler; see <weft/loop.h>. Any other
// team gets one of several copies of the same loop, so that few types share its calls.
#include "team.h"

#include "../base/compiler.h"
#include "call.h"

weft_verdict weft_team_finish_(weft_writer *writer, weft_verdict verdict, unsigned before) {
    Dispatcher *dispatcher = (Dispatcher *)writer;
    const weft_loop_ *loop = &dispatcher->loop;
    if (verdict != WEFT_CONSUMED)
        verdict = weft_call_between(dispatcher, loop->delivery.calling->next, NULL,
                                    loop->run_serial, LAST_TURN, loop->delivery.event);
    // Only an observer tells the two apart, and WEFT_HANDLED lets the run go on.
    if (verdict == WEFT_CONSUMED) return dispatcher->watch.blames ? verdict : WEFT_HANDLED;
    return verdict || before ? WEFT_HANDLED : WEFT_IGNORED;
}

static WEFT_ALWAYS_INLINE_ weft_verdict run_team(const weft_event *event, weft_writer *writer,
                                                 const Audience *audience) {
    const weft_team_ *team = &audience->team;
    weft_run_ run = weft_team_begin_(team, event, writer);
    do {
        const Subscriber *keyed =
            audience->keyed_count ? weft_keyed_list(audience, run.event) : NULL;
        if (WEFT_LIKELY_(!keyed))
            run.verdict = weft_team_others_(
                team, &run, team->members[0].call(run.event, writer, weft_team_first_(team, &run)));
        else
            run.verdict = weft_call_lists(audience, keyed, run.event);
    } while (weft_run_next_(&run));
    return weft_run_end_(&run);
}

// Each copy notes its number, or a linker would fold them into one.
#define EACH_TEAM(X) \
    X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16)
#define DEFINE_TEAM(number)                                                                      \
    static HOT_LOOP weft_verdict run_team_##number(const weft_event *event, weft_writer *writer, \
                                                   void *audience) {                             \
        ((Audience *)audience)->copy = (number);                                                 \
        return run_team(event, writer, audience);                                                \
    }
EACH_TEAM(DEFINE_TEAM)

Route weft_team_route(Audience *audience) {
#define NAME_TEAM(number) run_team_##number,
    static weft_handler *const copies[] = {EACH_TEAM(NAME_TEAM)};
    weft_team_ *team = &audience->team;
    const Subscriber *at = audience->subscribers;
    weft_handler *own = audience->keyed_count ? NULL : as_listener(at)->loops.leading;
    *team = (weft_team_){.serial = audience->dispatcher->subscriptions.serial};
    for (size_t i = 0; at && i < sizeof team->members / sizeof *team->members; i++, at = at->next) {
        team->members[i].call = at->handler;
        team->members[i].user = at->user;
        team->members[i].subscriber = at;
    }
    team->has_more = at;
    if (!own && !audience->copy)
        audience->copy = audience->dispatcher->teams++ % (sizeof copies / sizeof *copies) + 1U;
    return (Route){own ? own : copies[audience->copy - 1], audience};
}
