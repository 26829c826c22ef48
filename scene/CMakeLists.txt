weft_library(scene src/change.c src/hash.c src/object.c src/pool.c src/request.c src/restore.c src/save.c src/scene.c src/store.c)
target_link_libraries(weft_scene PUBLIC weft::bus)
