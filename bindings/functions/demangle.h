/* C++ names. The sampler includes this too, so that both name a function alike. */
#ifndef FUNCTIONS_DEMANGLE_H
#define FUNCTIONS_DEMANGLE_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From the C++ ABI, whose header is for C++ only. */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *size, int *status);

/* The demangler leaves out the return type of a function that is the scope of a local name. So we
 * ask it for the local "@()", and cut that out. A suffix such as ".cold" must stay last. */
static inline char *demangle_as_scope(const char *symbol)
{
    static const char local[] = "::@()";
    const char *encoding = symbol + strlen("_Z");
    int length = (int)strcspn(encoding, ".");
    char *mangled;
    if (asprintf(&mangled, "_ZZ%.*sE1@v%s", length, encoding, encoding + length) < 0)
        return NULL;
    char *name = __cxa_demangle(mangled, NULL, NULL, NULL);
    free(mangled);
    char *cut = name ? strstr(name, local) : NULL;
    if (!cut) {
        free(name);
        return NULL;
    }
    const char *rest = cut + strlen(local);
    memmove(cut, rest, strlen(rest) + 1);
    return name;
}

/* A name to free, or NULL if the symbol is not C++. A template has no return type in front, so
 * that every name begins with its namespace, for `skip=std::*` and for the eye. */
static inline char *demangle(const char *symbol)
{
    if (strncmp(symbol, "_Z", 2) != 0)
        return NULL;
    char *name = demangle_as_scope(symbol);
    return name ? name : __cxa_demangle(symbol, NULL, NULL, NULL);
}

#endif
