#include "storage/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"

bool files_create(const char *path, struct error *error)
{
    if (access(path, F_OK) == 0) {
        return true;
    }
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, PRIVATE_FILE);
    return (file >= 0 && close(file) == 0) ||
           FAIL(error, errno == ENOSPC || errno == EDQUOT ? ERROR_DISK_FULL : ERROR_IO,
                "cannot create %s: %s", path, strerror(errno));
}

static char *resolved(const char *path)
{
    char *real = realpath(path, NULL);
    return real != NULL ? real : mem_text(path);
}

static char *folder_of(const char *path)
{
    char *scratch = mem_text(path);
    char *folder = resolved(dirname(scratch));
    free(scratch);
    return folder;
}

char *files_folder(const char *database)
{
    char *real = resolved(database);
    char *folder = folder_of(real);
    free(real);
    return folder;
}

static paths own_files(const char *database)
{
    static const char *const suffixes[] = {"", "-wal", "-shm", "-journal", "-spool", ".lock"};
    char *real = resolved(database);
    paths own = {0};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        struct buffer path = {0};
        buffer_printf(&path, "%s%s", real, suffixes[i]);
        VEC_PUSH(&own, buffer_take(&path));
    }
    free(real);
    return own;
}

static bool is_among(const struct stat *file, const paths *list)
{
    for (size_t i = 0; i < list->count; i++) {
        struct stat other;
        if (stat(list->items[i], &other) == 0 && other.st_dev == file->st_dev &&
            other.st_ino == file->st_ino) {
            return true;
        }
    }
    return false;
}

static bool has_our_header(const char *path)
{
    enum { APPLICATION_ID_AT = 68 };
    char header[APPLICATION_ID_AT + 4];
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return false;
    }
    bool is_ours = read(file, header, sizeof header) == sizeof header &&
                   memcmp(header, "SQLite format 3", 16) == 0 &&
                   memcmp(header + APPLICATION_ID_AT, "blpd", 4) == 0;
    close(file);
    return is_ours;
}

/* A folder may have other programs' files too. A name such as monday.db.gz is taken for a packed
 * backup. The live files are never opened, since closing one would drop SQLite's locks on it. */
static bool is_copy(const char *path, const char *name, const paths *own)
{
    struct stat file;
    return lstat(path, &file) == 0 && S_ISREG(file.st_mode) && !is_among(&file, own) &&
           strncmp(name, DRAFT_MARK, strlen(DRAFT_MARK)) != 0 &&
           (strstr(name, SET_ASIDE_MARK) != NULL || strstr(name, ".db.") != NULL ||
            has_our_header(path));
}

static void find_copies(const char *folder, const char *prefix, const paths *own, paths *copies)
{
    struct dirent **entries = NULL;
    for (int count = scandir(folder, &entries, NULL, alphasort), i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        struct buffer path = {0};
        buffer_printf(&path, "%s/%s", folder, name);
        if (strncmp(name, prefix, strlen(prefix)) == 0 && is_copy(path.data, name, own)) {
            VEC_PUSH(copies, buffer_take(&path));
        }
        buffer_free(&path);
        free(entries[i]);
    }
    free((void *)entries);
}

paths files_copies(const char *database, const char *backup_folder)
{
    paths copies = {0};
    paths own = own_files(database);
    char *backups = backup_folder != NULL ? resolved(backup_folder) : NULL;
    char *beside = folder_of(database);
    const char *slash = strrchr(database, '/');
    if (backups != NULL) {
        find_copies(backups, "", &own, &copies);
    }
    if (backups == NULL || strcmp(backups, beside) != 0) {
        find_copies(beside, slash != NULL ? slash + 1 : database, &own, &copies);
    }
    free(beside);
    free(backups);
    paths_free(&own);
    return copies;
}

void paths_free(paths *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i]);
    }
    free(list->items);
    *list = (paths){0};
}

/* Frees the list. */
static bool close_to_others(paths list, struct error *error)
{
    bool good = true;
    for (size_t i = 0; i < list.count; i++) {
        struct stat file;
        if (lstat(list.items[i], &file) == 0 && S_ISREG(file.st_mode) &&
            (file.st_mode & (S_IRWXG | S_IRWXO)) != 0 &&
            chmod(list.items[i], file.st_mode & S_IRWXU) != 0) {
            good = FAIL(error, ERROR_IO, "cannot close %s to other users: %s", list.items[i],
                        strerror(errno));
        }
    }
    paths_free(&list);
    return good;
}

bool files_make_private(const char *database, const char *backup_folder, struct error *error)
{
    bool good = close_to_others(files_copies(database, backup_folder), error);
    return close_to_others(own_files(database), error) && good;
}
