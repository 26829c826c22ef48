// What a sample that is not a whole program may assume.
#ifdef __cplusplus
#include <weft/weft.hpp>
#endif

#include <stdio.h>
#include <stdlib.h>
#include <weft/gl.h>
#include <weft/jobs.h>
#include <weft/pool.h>
#include <weft/render.h>
#include <weft/rollback.h>
#include <weft/scene.h>
#include <weft/trace.h>
