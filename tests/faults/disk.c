/* A VFS that fails when the plan says, and keeps in FILE.synced what would outlast a power cut.
 *
 * As on Linux, a failed sync forgets the writes that it covered: no later sync saves them. A file's
 * creation, renaming and deletion count as lasting at once. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/faults/plan.h"

enum { MOST_UNSYNCED = 4096 };

struct range {
    off_t start, length;
};

/* It follows the real VFS's own part of an open file. */
struct watch {
    const sqlite3_io_methods *sound;
    sqlite3_io_methods faulty;
    const char *path; /* NULL for a temporary file */
    size_t count;
    struct range *unsynced;
};

static sqlite3_vfs *sound_vfs;

static struct watch *watch_of(sqlite3_file *file)
{
    return (struct watch *)((char *)file + sound_vfs->szOsFile);
}

struct name {
    char text[PATH_MAX + 8];
};

static struct name synced_name(const char *path)
{
    struct name name;
    snprintf(name.text, sizeof name.text, "%s.synced", path);
    return name;
}

static int open_synced(const char *path, off_t size)
{
    int synced = open(synced_name(path).text, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (synced < 0 || ftruncate(synced, size) != 0) {
        abort();
    }
    return synced;
}

/* It reads through SQLite's handle, since closing another would drop the process's locks. */
static void save_unsynced(sqlite3_file *file, const struct watch *watch)
{
    sqlite3_int64 size = 0;
    watch->sound->xFileSize(file, &size);
    int synced = open_synced(watch->path, size);
    for (const struct range *range = watch->unsynced; range < watch->unsynced + watch->count;
         range++) {
        char bytes[65536];
        if (watch->sound->xRead(file, bytes, (int)range->length, range->start) == SQLITE_OK &&
            pwrite(synced, bytes, (size_t)range->length, range->start) != range->length) {
            abort();
        }
    }
    close(synced);
}

static bool change_fails(enum fault kind)
{
    if (fault_strikes(FAULT_POWER)) {
        raise(SIGKILL);
    }
    bool fails = fault_strikes(kind);
    errno = fails ? EIO : errno;
    return fails;
}

static int read_file(sqlite3_file *file, void *bytes, int length, sqlite3_int64 start)
{
    return fault_strikes(FAULT_READ) ? SQLITE_IOERR_READ
                                     : watch_of(file)->sound->xRead(file, bytes, length, start);
}

/* A failed write gets half way. */
static int write_file(sqlite3_file *file, const void *bytes, int length, sqlite3_int64 start)
{
    struct watch *watch = watch_of(file);
    bool fails = change_fails(FAULT_WRITE);
    length = fails ? (length + 1) / 2 : length;
    if (watch->count == MOST_UNSYNCED) {
        abort();
    }
    watch->unsynced[watch->count++] = (struct range){start, length};
    int status = watch->sound->xWrite(file, bytes, length, start);
    return fails ? SQLITE_FULL : status;
}

static int truncate_file(sqlite3_file *file, sqlite3_int64 size)
{
    return change_fails(FAULT_TRUNCATE) ? SQLITE_IOERR_TRUNCATE
                                        : watch_of(file)->sound->xTruncate(file, size);
}

static int sync_file(sqlite3_file *file, int flags)
{
    (void)flags;
    struct watch *watch = watch_of(file);
    bool fails = change_fails(FAULT_SYNC);
    if (!fails && watch->path != NULL) {
        save_unsynced(file, watch);
    }
    watch->count = 0;
    return fails ? SQLITE_IOERR_FSYNC : SQLITE_OK;
}

static int close_file(sqlite3_file *file)
{
    free(watch_of(file)->unsynced);
    return watch_of(file)->sound->xClose(file);
}

void *sound_calloc(size_t count, size_t size) __asm__("__real_calloc");

static int open_file(sqlite3_vfs *vfs, const char *path, sqlite3_file *file, int flags,
                     int *granted)
{
    (void)vfs;
    int status = sound_vfs->xOpen(sound_vfs, path, file, flags, granted);
    if (file->pMethods != NULL) {
        struct watch *watch = watch_of(file);
        *watch = (struct watch){file->pMethods, *file->pMethods, path, 0,
                                sound_calloc(MOST_UNSYNCED, sizeof(struct range))};
        watch->faulty.xRead = read_file;
        watch->faulty.xWrite = write_file;
        watch->faulty.xTruncate = truncate_file;
        watch->faulty.xSync = sync_file;
        watch->faulty.xClose = close_file;
        file->pMethods = &watch->faulty;
    }
    return status;
}

static int delete_file(sqlite3_vfs *vfs, const char *path, int syncs_folder)
{
    (void)vfs;
    unlink(synced_name(path).text);
    return sound_vfs->xDelete(sound_vfs, path, syncs_folder);
}

/* A backup is finished outside SQLite. The linker's --wrap sends those calls here. */
int faulty_fsync(int descriptor) __asm__("__wrap_fsync");
int faulty_rename(const char *from, const char *to) __asm__("__wrap_rename");

int faulty_fsync(int descriptor)
{
    char link[40];
    char path[PATH_MAX] = {0};
    struct stat file;
    if (change_fails(FAULT_SYNC)) {
        return -1;
    }
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    if (fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode) &&
        readlink(link, path, sizeof path - 1) > 0) {
        int synced = open_synced(path, file.st_size);
        while (copy_file_range(descriptor, NULL, synced, NULL, (size_t)file.st_size, 0) > 0) {
        }
        close(synced);
    }
    return 0;
}

int faulty_rename(const char *from, const char *to)
{
    if (change_fails(FAULT_WRITE)) {
        return -1;
    }
    renameat(AT_FDCWD, synced_name(from).text, AT_FDCWD, synced_name(to).text);
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

BEFORE_MAIN_DISK static void register_vfs(void)
{
    static sqlite3_vfs faulty;
    sound_vfs = sqlite3_vfs_find(NULL);
    if (sound_vfs == NULL) { /* the planned fault struck as the library started */
        _exit(1);
    }
    faulty = *sound_vfs;
    faulty.zName = "faulty";
    faulty.szOsFile += (int)sizeof(struct watch);
    faulty.xOpen = open_file;
    faulty.xDelete = delete_file;
    sqlite3_vfs_register(&faulty, 1);
}
