// What weft::rollback needs of a scene beyond its public calls. It is not installed.
#pragma once

#include "../include/weft/scene.h"

// A hash of the objects, and of the fields of their components.
WEFT_API uint64_t weft_scene_hash_(const weft_scene *scene);
