#include "daemon/system/journal.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/text.h"

static atomic_int least_important = JOURNAL_INFO;

void journal_set_level(enum journal_level level)
{
    least_important = (int)level;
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
    bool to_journal = getenv("JOURNAL_STREAM") != NULL && !isatty(STDERR_FILENO);
    fprintf(stderr, "%s%s\n", (to_journal ? priorities : words)[level], message);
}
