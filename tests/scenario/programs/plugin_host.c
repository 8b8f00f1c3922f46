/* Loads, runs and unloads each shared object that it is given. It is not linked with libtracer. */
#include <dlfcn.h>

#include "scenes.h"

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *plugin = dlopen(argv[i], RTLD_NOW);
        EXPECT(plugin);
        ((void (*)(void))dlsym(plugin, "plugin_work"))();
        EXPECT(dlclose(plugin) == 0);
    }
    return 0;
}
