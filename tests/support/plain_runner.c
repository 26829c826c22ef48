// Runs each test in a process of its own, as Criterion does. Where there is no fork, a script does
// that: with no argument this then prints how many tests it has, and with a number it runs that
// one.
#include "test.h"

#if defined(_WIN32) || defined(__EMSCRIPTEN__)
#define WITHOUT_FORK
#else
#include <sys/wait.h>
#include <unistd.h>
#endif

static struct {
    const char *name;
    void (*run)(void);
} tests[256];
static int count;

void plain_add(const char *name, void (*run)(void)) {
    if (count == sizeof tests / sizeof *tests) abort();
    tests[count].name = name;
    tests[count++].run = run;
}

#ifdef WITHOUT_FORK
int main(int argc, char **argv) {
    if (argc > 1)
        tests[atoi(argv[1])].run();
    else
        printf("%d", count);
}
#else
int main(void) {
    int failed = 0;
    for (int i = 0; i < count; i++) {
        pid_t child = fork();
        if (child == 0) {
            tests[i].run();
            return 0;
        }
        int status = 1;
        waitpid(child, &status, 0);
        if (status) fprintf(stderr, "FAILED: %s\n", tests[i].name);
        failed += status != 0;
    }
    printf("%d tests, %d failed\n", count, failed);
    return failed || !count;
}
#endif
