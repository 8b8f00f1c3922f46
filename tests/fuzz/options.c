/* Any text, as options, as TRACER_BASE and as a duration. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/options.h"
#include "base/placeholders.h"
#include "base/units.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    tr_options options = tr_options_default();
    if (tr_options_parse(&options, text, "the input") < 0) {
        if (strncmp(tr_error(), "the input: ", strlen("the input: ")) != 0)
            abort();
    } else {
        /* What is given back as the value in force can be given again. */
        tr_options again = tr_options_default();
        char output[64] = "output=";
        strncat(output, tr_options_get(&options, "output"), sizeof output - sizeof "output=");
        if (tr_options_parse(&again, output, NULL) < 0 || again.outputs != options.outputs)
            abort();
        tr_filter_leaves_out(&options.filter, "name", "group");
    }
    tr_options_free(&options);

    uint64_t ns;
    free(tr_expand_base(text));
    if (tr_parse_duration(text, &ns) == 0 && strlen(tr_duration_text(ns).text) > 10)
        abort();
    free(text);
    return 0;
}
