#include "profile/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void tr_put_number(FILE *out, double value)
{
    if (!isfinite(value)) {
        const char *infinity = value > 0 ? "+Inf" : "-Inf";
        fputs(isnan(value) ? "NaN" : infinity, out);
        return;
    }
    char text[64];
    snprintf(text, sizeof text, "%.15g", value);
    if (strtod(text, NULL) != value)
        snprintf(text, sizeof text, "%.17g", value);

    /* The locale's decimal point, of however many bytes, is all that lies between these. */
    size_t whole = strspn(text, "0123456789+-e");
    const char *fraction = strpbrk(text + whole, "0123456789");
    fwrite(text, 1, whole, out);
    if (fraction)
        fprintf(out, ".%s", fraction);
}
