/* Takes the place of the classic OTF writer in a build without libotf. */
#include "otf/otf.h"

tr_sink *tr_otf_sink(const char *base)
{
    tr_otf_check(base); /* fails, and says why */
    return NULL;
}
