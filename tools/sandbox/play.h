// The two main loops. Each returns false after saying what went wrong.
#pragma once

#include "session.h"

bool play_headless(Session *session);
bool play_in_window(Session *session);
