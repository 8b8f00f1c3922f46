/* For programs that hold several scenes, and play the one that their first argument names. */
#ifndef SCENES_H
#define SCENES_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UNTRACED __attribute__((no_instrument_function))

#define EXPECT(condition)                                                                          \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition), abort()))

/* `arguments` are those after the scene's name. A list of scenes ends with zeros. */
typedef struct {
    const char *name;
    void (*play)(char **arguments);
} scene;

UNTRACED static inline int play_scene(const scene *scenes, int argc, char **argv)
{
    for (; argc > 1 && scenes->name; scenes++) {
        if (strcmp(scenes->name, argv[1]) == 0) {
            scenes->play(argv + 2);
            return EXIT_SUCCESS;
        }
    }
    fputs("no such scene\n", stderr);
    return EXIT_FAILURE;
}

#endif
