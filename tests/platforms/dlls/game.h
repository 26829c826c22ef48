// What the game shares with its plugin.
#pragma once

#include <weft/input.h>
#include <weft/scene.h>

#ifndef _WIN32
#define EXPORT __attribute__((visibility("default")))
#define GAME_API EXPORT
#elif defined(game_EXPORTS)
#define EXPORT __declspec(dllexport)
#define GAME_API EXPORT
#else
#define EXPORT __declspec(dllexport)
#define GAME_API __declspec(dllimport)
#endif

typedef struct Score {
    int points;
} Score;
WEFT_DECLARE_API(Score, GAME_API);

// Each of the two defines this one for itself.
typedef struct Thanks {
    int points;
} Thanks;
WEFT_DECLARE(Thanks);

typedef weft_result PluginStart(weft_bus *bus);
typedef void PluginCheer(void);
