#include "daemon/system/journal.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/text.h"

static atomic_int least_important = JOURNAL_INFO;

void journal_set_level(enum journal_level level)
{
    least_important = (int)level;
}

/* The variable is inherited by processes whose standard error leads elsewhere. */
static bool journal_is_reading(void)
{
    const char *journal_stream = getenv("JOURNAL_STREAM");
    struct stat file;
    if (journal_stream == NULL || fstat(STDERR_FILENO, &file) != 0) {
        return false;
    }
    char ours[48];
    snprintf(ours, sizeof ours, "%ju:%ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
    return strcmp(ours, journal_stream) == 0;
}

void journal(enum journal_level level, const char *format, ...)
{
    static const char *const priorities[] = {SD_ERR, SD_WARNING, SD_NOTICE, SD_INFO};
    static const char *const words[] = {"blpd: error: ", "blpd: warning: ", "blpd: ", "blpd: "};
    if ((int)level > least_important) {
        return;
    }
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    text_make_printable(message);
    fprintf(stderr, "%s%s\n", (journal_is_reading() ? priorities : words)[level], message);
}
