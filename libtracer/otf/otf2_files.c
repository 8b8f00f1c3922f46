#include "otf/otf2_files.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "otf/otf.h"
#include "otf/otf2_index.h"
#include "otf/place.h"

enum { LITTLE_ENDIAN_MARK = 0x42, BIG_ENDIAN_MARK = 0x23 };

/* Every file starts with a chunk header: its tag, then a byte that tells the byte order. */
static bool is_chunk(const char *head)
{
    return head[0] == 3 && (head[1] == LITTLE_ENDIAN_MARK || head[1] == BIG_ENDIAN_MARK);
}

static bool is_anchor(const char *head)
{
    return is_chunk(head) && strcmp(head + 2, "OTF2") == 0;
}

static bool is_index(const char *head)
{
    return strncmp(head, TR_INDEX_MAGIC, strlen(TR_INDEX_MAGIC)) == 0;
}

bool tr_otf2_anchor_is_plausible(const char *path, uint64_t size)
{
    enum { VERSION_AT = 7, TEXTS_AT = 46, TEXTS = 3, COUNT_SIZE = 4, HEAD = 8192 };
    char head[HEAD + TEXTS + COUNT_SIZE] = {0}; /* what is past the head reads as no properties */
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return true; /* libotf2 will tell why */
    tr_read_at(fd, head, HEAD, 0);
    close(fd);

    const char *field = head + TEXTS_AT;
    for (int i = 0; i < TEXTS; i++)
        field += strlen(field) + 1;
    uint64_t count = 0;
    for (int i = 0; i < COUNT_SIZE; i++)
        count =
            count << 8 | (unsigned char)field[head[1] == BIG_ENDIAN_MARK ? i : COUNT_SIZE - 1 - i];
    return (unsigned char)head[VERSION_AT] < 2 || count <= size;
}

static tr_finding judge_anchor(const char *path)
{
    return tr_judge_file(path, is_anchor);
}

static tr_finding judge_definitions(const char *path)
{
    return tr_judge_file(path, is_chunk);
}

static tr_finding judge_location_file(const char *path)
{
    const char *leaf = tr_path_leaf(path);
    const char *type = leaf + strspn(leaf, "0123456789");
    if (type > leaf && strcmp(type, TR_INDEX_SUFFIX) == 0)
        return tr_judge_file(path, is_index);
    bool named =
        strcmp(type, ".evt") == 0 || strcmp(type, ".def") == 0 || strcmp(type, ".snap") == 0;
    return type > leaf && named ? tr_judge_file(path, is_chunk) : TR_OTHER;
}

static tr_finding judge_locations(const char *path)
{
    return tr_judge_folder(path, judge_location_file);
}

static int remove_locations(const char *path)
{
    return tr_remove_folder(path, 0);
}

/* Parts go in this order and come in the reverse, so an anchor always has the rest of its own
 * archive. Each is judged alone, since a kill may leave any of them. */
static const struct {
    const char *suffix;
    tr_finding (*judge)(const char *path);
    int (*remove)(const char *path);
} parts[] = {
    {".otf2", judge_anchor, tr_remove_file},
    {".def", judge_definitions, tr_remove_file},
    {"", judge_locations, remove_locations},
};

int tr_otf2_check(const char *base)
{
    for (size_t i = TR_COUNT(parts); i-- > 0;) {
        tr_filename path;
        if (tr_filename_join(&path, base, parts[i].suffix) < 0 ||
            tr_require_ours(parts[i].judge(path.text), path.text) < 0)
            return -1;
    }
    return tr_stage_check(base, TR_OTF2_STAGE);
}

static int remove_parts(const char *base)
{
    for (size_t i = 0; i < TR_COUNT(parts); i++) {
        tr_filename path;
        if (tr_filename_join(&path, base, parts[i].suffix) < 0)
            return -1;
        tr_finding finding = parts[i].judge(path.text);
        if (finding == TR_UNREADABLE || (finding == TR_OURS && parts[i].remove(path.text) < 0))
            return -1;
    }
    return 0;
}

int tr_otf2_remove(const char *base)
{
    tr_stage_sweep(base, TR_OTF2_STAGE);
    return remove_parts(base);
}

int tr_otf2_install(const tr_stage *stage, const char *base)
{
    if (tr_otf2_check(base) < 0 || remove_parts(base) < 0)
        return -1;
    for (size_t i = TR_COUNT(parts); i-- > 0;)
        if (tr_stage_move(stage, base, parts[i].suffix) < 0)
            return -1;
    return 0;
}
