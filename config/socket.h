/* Unix stream sockets by path. Both functions return a descriptor, or -1. */
#ifndef CONFIG_SOCKET_H
#define CONFIG_SOCKET_H

#include "base/error.h"

int socket_connect(const char *path, struct error *error);
/* Listens with mode 0660. Replaces a socket left by a dead process, and nothing else. */
int socket_listen(const char *path, struct error *error);

#endif
