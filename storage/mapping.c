#include "storage/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/memory.h"

enum { LEAST_BYTES = 128 << 10 };

static struct mapping *guarded;
static struct sigaction former_action;

/* Reserved blocks are not enough on a file system that copies on write, nor on a failing disk. The
 * access is repeated when this returns, and then finds plain memory. */
static void on_bus_error(int number, siginfo_t *info, void *unused)
{
    (void)unused;
    if (info->si_code > 0 && (uintptr_t)info->si_addr - (uintptr_t)guarded->bytes < guarded->size &&
        mmap(guarded->bytes, guarded->size, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED) {
        guarded->is_sound = false;
    } else {
        sigaction(number, &former_action, NULL);
        raise(number);
    }
}

static bool complain(const struct mapping *mapping, int cause, struct error *error)
{
    bool is_full = cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
    return FAIL(error, is_full ? ERROR_DISK_FULL : ERROR_IO, "cannot use %s: %s", mapping->path,
                strerror(cause));
}

/* It leaves the database most of what is free. */
static bool reserve(struct mapping *mapping, struct error *error)
{
    struct statvfs disk;
    size_t size = mapping->most;
    bool is_known = fstatvfs(mapping->descriptor, &disk) == 0 && disk.f_blocks > 0;
    while (is_known && size > LEAST_BYTES && size > disk.f_bavail * disk.f_frsize / 8) {
        size /= 2;
    }
    int cause = 0;
    while ((cause = posix_fallocate(mapping->descriptor, 0, (off_t)size)) != 0 &&
           ftruncate(mapping->descriptor, 0) == 0 && size > LEAST_BYTES) {
        size /= 2;
    }
    mapping->size = cause == 0 ? size : 0;
    return cause == 0 || complain(mapping, cause, error);
}

static bool map(struct mapping *mapping, struct error *error)
{
    void *bytes =
        mmap(mapping->bytes, mapping->size, PROT_READ | PROT_WRITE,
             MAP_SHARED | (mapping->bytes != NULL ? MAP_FIXED : 0), mapping->descriptor, 0);
    if (bytes == MAP_FAILED) {
        return complain(mapping, errno, error);
    }
    mapping->bytes = bytes;
    mapping->is_sound = true;
    return true;
}

static bool open_file(struct mapping *mapping, struct error *error)
{
    struct stat file;
    if (mapping->descriptor < 0) {
        mapping->descriptor = open(mapping->path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    }
    if (mapping->descriptor < 0 || fstat(mapping->descriptor, &file) != 0 ||
        ((file.st_mode & 077) != 0 && fchmod(mapping->descriptor, 0600) != 0)) {
        return complain(mapping, errno, error);
    }
    mapping->is_new = file.st_size < LEAST_BYTES;
    mapping->size = (size_t)file.st_size / LEAST_BYTES * LEAST_BYTES;
    return (!mapping->is_new || reserve(mapping, error)) && map(mapping, error);
}

bool mapping_mend(struct mapping *mapping, struct error *error)
{
    if (mapping->bytes == NULL) {
        return open_file(mapping, error);
    }
    int cause = posix_fallocate(mapping->descriptor, 0, (off_t)mapping->size);
    return cause == 0 ? map(mapping, error) : complain(mapping, cause, error);
}

bool mapping_open(struct mapping *mapping, const char *path, size_t most, struct error *error)
{
    *mapping = (struct mapping){mem_text(path), .descriptor = -1, .most = most, .is_new = true};
    guarded = mapping;
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO},
              &former_action);
    if (open_file(mapping, error) || error->code == ERROR_DISK_FULL) {
        return true;
    }
    mapping_close(mapping, false);
    return false;
}

void mapping_close(struct mapping *mapping, bool remove)
{
    sigaction(SIGBUS, &former_action, NULL);
    guarded = NULL;
    if (remove) {
        unlink(mapping->path);
    }
    if (mapping->bytes != NULL) {
        munmap(mapping->bytes, mapping->size);
    }
    if (mapping->descriptor >= 0) {
        close(mapping->descriptor);
    }
    free(mapping->path);
}

bool mapping_sync(struct mapping *mapping, struct error *error)
{
    return (mapping->is_sound || complain(mapping, EIO, error)) &&
           (fdatasync(mapping->descriptor) == 0 || complain(mapping, errno, error));
}

void mapping_rest(struct mapping *mapping)
{
    madvise(mapping->bytes, mapping->size, MADV_DONTNEED);
}
