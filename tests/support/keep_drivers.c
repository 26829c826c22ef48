// Keeps the OpenGL driver loaded after glfwTerminate. The leak check would otherwise report all
// that the driver's globals point to.
#include <dlfcn.h>

int dlclose(void *library) {
    (void)library;
    return 0;
}
