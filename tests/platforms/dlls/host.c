// Loads the game and then the plugin, as an editor would.
#include <stdio.h>

#ifdef _WIN32
#include <windows.h>
#define dlopen(name, flags) LoadLibraryA(name)
#define dlsym GetProcAddress
#define dlerror() "a DLL did not load"
#else
#include <dlfcn.h>
#endif

typedef void Function(void);

static Function *find(const char *library, const char *name) {
    void *handle = dlopen(library, RTLD_NOW);
    Function *function = NULL;
    if (handle) *(void **)&function = (void *)dlsym(handle, name);
    if (!function) fprintf(stderr, "%s\n", dlerror());
    return function;
}

int main(void) {
    Function *play = find("./game.dll", "play");
    Function *start = find("./plugin.dll", "start"), *cheer = find("./plugin.dll", "cheer");
    return !play || !start || !cheer || ((int (*)(Function *, Function *))play)(start, cheer);
}
