weft_library(rollback src/advance.c src/exchange.c src/match.c src/snapshot.c src/sync_test.c)
target_link_libraries(weft_rollback PUBLIC weft::scene weft::trace)
