#include "named.h"

#include <ctype.h>
#include <string.h>

#include "otf/clip.h"
#include "screen/cell.h"

enum { LONGEST_NAME = 200 };

static void append(name_list *list, const char *name, const char *count)
{
    char clipped[LONGEST_NAME];
    size_t used = strlen(list->text);
    tr_clip(clipped, sizeof clipped, name);
    snprintf(list->text + used, sizeof list->text - used, "%s%s%s%s%s", used ? ", " : "", clipped,
             *count ? " (" : "", count, *count ? ")" : "");
}

static name_list name_repairs(const tr_summary *summary, bool unclosed)
{
    enum { MOST_NAMED = 5 };
    name_list list = {""};
    size_t phases = 0;
    for (size_t i = 0; i < summary->repair_count; i++) {
        const tr_repair_row *row = &summary->repairs[i];
        uint64_t count = unclosed ? row->unclosed : row->stray_ends;
        if (count > 0 && ++phases <= MOST_NAMED)
            append(&list, *row->name ? row->name : "(unnamed)", cell_count(count).text);
    }
    if (phases > MOST_NAMED)
        append(&list, cell_of("and %s more", cell_count(phases - MOST_NAMED).text).text, "");
    return list;
}

name_list named_unclosed(const tr_summary *summary)
{
    return name_repairs(summary, true);
}

name_list named_stray_ends(const tr_summary *summary)
{
    return name_repairs(summary, false);
}

name_list named_skipped(const tr_run *run)
{
    name_list list = {""};
    uint64_t named = 0;
    for (const tr_run_field *field = NULL; (field = tr_run_next(run, field));) {
        if (field->presence != TR_SPARSE)
            continue;
        cell kind = cell_of("%s", field->name + strlen(TR_SKIPPED_PREFIX));
        for (char *letter = kind.text; *letter; letter++)
            *letter = (char)toupper(*letter);
        append(&list, kind.text, cell_count(tr_run_get(run, field)).text);
        named += tr_run_get(run, field);
    }
    uint64_t rest = tr_saturating_sub(run->skipped_records, named);
    if (rest > 0)
        append(&list, "UNKNOWN", cell_count(rest).text);
    return list;
}
