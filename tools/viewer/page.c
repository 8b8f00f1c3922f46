#include "viewer/page.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "export/deflater.h"

static void put_base64(void *out, const unsigned char *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t done = 0; done < size; done += 3) {
        size_t count = TR_MIN(size - done, 3);
        uint32_t group = 0;
        for (size_t i = 0; i < count; i++)
            group |= (uint32_t)bytes[done + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            putc_unlocked(i <= count ? digits[group >> (18 - 6 * i) & 63] : '=', out);
    }
}

/* Being base64, no text of the trace can be taken for markup. */
static int put_page(FILE *out, const tr_packer *data)
{
    deflater *gzip = deflater_new(put_base64, out);
    if (!gzip)
        return -1;
    fwrite(page_shell, 1, page_shell_size, out);
    fputs("<script id=\"trace\" type=\"application/gzip\">", out);
    deflater_write(gzip, data->data, data->size);
    deflater_finish(gzip);
    deflater_free(gzip);
    fputs("</script>\n</body>\n</html>\n", out);
    return 0;
}

int page_write(output *out, const page_content *content)
{
    tr_packer data = {0};
    int result = page_pack(&data, content) < 0 ? -1 : put_page(output_stream(out), &data);
    free(data.data);
    return result < 0 ? -1 : output_commit(out);
}

bool page_is_at(const char *path)
{
    char head[512] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    size_t size = fread(head, 1, sizeof head - 1, file);
    fclose(file);
    return size > 0 && strstr(head, "<meta name=\"generator\" content=\"tracer view\"");
}
