#include "storage/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "storage/files.h"

enum { LOCK_TRIES = 50, LOCK_RETRY_US = 10000 };

static const char IN_SERVICE[] = "blpd locks this file while it uses the database beside it.\n";

int lock_take(const char *database, struct error *error)
{
    char *real = realpath(database, NULL);
    struct buffer name = {0};
    buffer_printf(&name, "%s.lock", real != NULL ? real : database);
    int lock = open(name.data, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, PRIVATE_FILE);
    if (lock < 0) {
        error_set(error, ERROR_IO, "cannot create the lock file beside it: %s", strerror(errno));
    }
    buffer_free(&name);
    free(real);
    /* A daemon that has just been killed may take a moment to let go. */
    for (int tries = 1; lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) != 0; tries++) {
        if (tries == LOCK_TRIES) {
            error_set(error, ERROR_CONFLICT, "the database is in use by another daemon");
            close(lock);
            return -1;
        }
        usleep(LOCK_RETRY_US);
    }
    return lock;
}

bool lock_read_service(int lock, const char *database, bool *has_served, struct error *error)
{
    struct stat file;
    if ((stat(database, &file) != 0 && ftruncate(lock, 0) != 0) || fstat(lock, &file) != 0) {
        return FAIL(error, ERROR_IO, "cannot use the lock file: %s", strerror(errno));
    }
    *has_served = file.st_size > 0;
    return true;
}

bool lock_record_service(int lock, struct error *error)
{
    return pwrite(lock, IN_SERVICE, strlen(IN_SERVICE), 0) > 0 ||
           FAIL(error, ERROR_IO, "cannot write the lock file: %s", strerror(errno));
}
