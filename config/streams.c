#include "config/streams.h"

#include <fcntl.h>
#include <unistd.h>

void streams_reserve(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0) {
            open("/dev/null",
                 stream == STDIN_FILENO ? O_WRONLY : O_RDONLY); /* the lowest is free */
        }
    }
}
