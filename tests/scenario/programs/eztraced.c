/* Writes a thousand times, for EZTrace to record. */
#include <fcntl.h>
#include <unistd.h>

int main(void)
{
    int fd = open("/dev/null", O_WRONLY);
    for (int i = 0; i < 1000; i++)
        if (write(fd, "x", 1) != 1)
            return 1;
    return close(fd);
}
