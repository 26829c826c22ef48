// What a sample that is not a whole program may assume.
#ifdef __cplusplus
#include <weft/weft.hpp>
#endif

#include <stdio.h>
#include <stdlib.h>
#include <weft/current.h>
#include <weft/delay.h>
#include <weft/gl.h>
#include <weft/idle.h>
#include <weft/jobs.h>
#include <weft/observer.h>
#include <weft/outlet.h>
#include <weft/pool.h>
#include <weft/profile.h>
#include <weft/reader.h>
#include <weft/release.h>
#include <weft/render.h>
#include <weft/rollback.h>
#include <weft/scene.h>
#include <weft/spy.h>
#include <weft/state.h>
#include <weft/text.h>
#include <weft/trace.h>
