/* A shared object with one site, named by -DNAME. */
#include <tracer.h>

#ifndef NAME
#define NAME "plugin"
#endif

void plugin_work(void)
{
    TRACER_SITE(NAME);
}
