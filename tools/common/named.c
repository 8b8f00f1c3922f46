#include "common/named.h"

#include <ctype.h>
#include <string.h>

#include "common/namesakes.h"
#include "screen/cell.h"

static void append(name_list *list, const char *name, const char *count)
{
    size_t used = strlen(list->text);
    snprintf(list->text + used, sizeof list->text - used, "%s%s%s%s%s", used ? ", " : "", name,
             *count ? " (" : "", count, *count ? ")" : "");
}

static name_list name_repairs(const tr_summary *summary, bool unclosed)
{
    enum { MOST_NAMED = 5 };
    name_list list = {""};
    size_t phases = 0;
    tr_arena arena = {0};
    const char **notes = summary->repair_count ? namesake_notes(summary, &arena) : NULL;
    for (size_t i = 0; notes && i < summary->repair_count; i++) {
        const tr_repair_row *row = &summary->repairs[i];
        uint64_t count = unclosed ? row->unclosed : row->stray_ends;
        if (count > 0 && ++phases <= MOST_NAMED)
            append(&list, namesake_label_of(row->name, notes, row->phase).text,
                   cell_count(count).text);
    }
    tr_arena_free(&arena);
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
        if (strncmp(field->name, TR_SKIPPED_PREFIX, strlen(TR_SKIPPED_PREFIX)) != 0 ||
            field->presence != TR_SPARSE)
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
