/* peer_otf PAIRS: classic libotf called in line, with the system clock and no compression. */
#include <otf.h>

#include "bench.h"

enum { ALL_STREAMS = 0, PROCESS = 1, FUNCTION = 1 };

int main(int argc, char **argv)
{
    uint64_t pairs = count_argument(argc, argv, 1);
    uint64_t opened = now_ns();
    OTF_FileManager *files = OTF_FileManager_open(4);
    OTF_Writer *writer = OTF_Writer_open("trace", 1, files);
    need(writer != NULL, "cannot open the trace");
    OTF_Writer_writeDefTimerResolution(writer, ALL_STREAMS, 1000000000);
    OTF_Writer_writeDefProcess(writer, ALL_STREAMS, PROCESS, "main", 0);
    OTF_Writer_writeDefFunction(writer, ALL_STREAMS, FUNCTION, "work", 0, 0);

    int written = 1;
    uint64_t start = now_ns();
    for (uint64_t i = 0; i < pairs; i++) {
        written &= OTF_Writer_writeEnter(writer, now_ns(), FUNCTION, PROCESS, 0);
        written &= OTF_Writer_writeLeave(writer, now_ns(), FUNCTION, PROCESS, 0);
    }
    print_time("pair_ns", start, pairs);

    need(written && OTF_Writer_close(writer), "libotf lost events");
    OTF_FileManager_close(files);
    print_time("job_ns", opened, pairs);
    return 0;
}
