#include "config/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static bool make_address(const char *path, struct sockaddr_un *address, struct error *error)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address->sun_path) {
        return FAIL(error, ERROR_LIMIT, "a socket's path may have at most %zu bytes: %s",
                    sizeof address->sun_path - 1, path);
    }
    memcpy(address->sun_path, path, strlen(path));
    return true;
}

/* Closes the descriptor and keeps errno. */
static int give_up(int descriptor)
{
    int cause = errno;
    if (descriptor >= 0) {
        close(descriptor);
    }
    errno = cause;
    return -1;
}

static int connect_to(const struct sockaddr_un *address)
{
    int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool connected = descriptor >= 0 &&
                     connect(descriptor, (const struct sockaddr *)address, sizeof *address) == 0;
    return connected ? descriptor : give_up(descriptor);
}

int socket_connect(const char *path, struct error *error)
{
    struct sockaddr_un address;
    if (!make_address(path, &address, error)) {
        return -1;
    }
    int descriptor = connect_to(&address);
    if (descriptor < 0) {
        error_set(error, ERROR_IO, "cannot reach blpd at %s: %s", path, strerror(errno));
    }
    return descriptor;
}

static bool clear_path(const struct sockaddr_un *address, struct error *error)
{
    const char *path = address->sun_path;
    struct stat file;
    if (lstat(path, &file) != 0) {
        return true;
    }
    if (!S_ISSOCK(file.st_mode)) {
        return FAIL(error, ERROR_IO, "%s exists and is not a socket", path);
    }
    int other = connect_to(address);
    if (other >= 0) {
        close(other);
        return FAIL(error, ERROR_CONFLICT, "the socket %s is in use by another daemon", path);
    }
    return (errno == ECONNREFUSED && unlink(path) == 0) ||
           FAIL(error, ERROR_IO, "cannot replace the socket %s: %s", path, strerror(errno));
}

static int bind_and_listen(const struct sockaddr_un *address)
{
    /* Nobody can connect before listen(), so the mode is right from the first connection. */
    int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool listening = descriptor >= 0 &&
                     bind(descriptor, (const struct sockaddr *)address, sizeof *address) == 0 &&
                     chmod(address->sun_path, 0660) == 0 && listen(descriptor, SOMAXCONN) == 0;
    return listening ? descriptor : give_up(descriptor);
}

int socket_listen(const char *path, struct error *error)
{
    struct sockaddr_un address;
    if (!make_address(path, &address, error)) {
        return -1;
    }
    /* Locking the folder keeps two daemons from each replacing the other's new socket. */
    struct sockaddr_un scratch = address;
    int folder = open(dirname(scratch.sun_path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (int tries = 0; folder >= 0 && tries < 100 && flock(folder, LOCK_EX | LOCK_NB) != 0;
         tries++) {
        usleep(10000);
    }
    int descriptor = -1;
    if (clear_path(&address, error) && (descriptor = bind_and_listen(&address)) < 0) {
        error_set(error, ERROR_IO, "cannot listen on %s: %s", path, strerror(errno));
    }
    give_up(folder);
    return descriptor;
}
