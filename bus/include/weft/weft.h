// Weft: a lock-free event bus for job-based game engines.
//
// Jobs publish from any number of threads, and handlers receive the events in the order that one
// thread running the same jobs would have produced. "The bus thread" is whoever subscribes and
// dispatches: one thread or fiber at a time.
//
// This header gives the whole bus. Each of those below has one part of it.
#ifndef WEFT_H
#define WEFT_H

#include "binding.h"
#include "bus.h"
#include "current.h"
#include "delay.h"
#include "idle.h"
#include "observer.h"
#include "outlet.h"
#include "profile.h"
#include "reader.h"
#include "release.h"
#include "spy.h"
#include "state.h"
#include "text.h"

#endif
