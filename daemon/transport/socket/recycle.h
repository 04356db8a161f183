/* A client's buffers last as long as it does, so one burst must not leave them large. */
#ifndef DAEMON_TRANSPORT_SOCKET_RECYCLE_H
#define DAEMON_TRANSPORT_SOCKET_RECYCLE_H

#include "base/buffer.h"

/* Empties the buffer, and gives back its memory if that is much. */
static inline void recycle_buffer(struct buffer *buffer)
{
    enum { IDLE_BUFFER_BYTES = 256 << 10 };
    if (buffer->capacity > IDLE_BUFFER_BYTES) {
        buffer_free(buffer);
    }
    buffer_truncate(buffer, 0);
}

#endif
