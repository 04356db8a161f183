/* blpd: reads its command line and settings, then serves. */
#include <malloc.h>
#include <signal.h>

#include "config/input.h"
#include "config/streams.h"
#include "daemon/process.h"
#include "daemon/system/journal.h"

static bool print_settings(const struct arguments *arguments, struct error *error)
{
    struct setup setup;
    if (!daemon_settings_read_setup(&setup, arguments, error)) {
        return false;
    }
    struct buffer text = {0};
    setup_print(&setup, &text);
    fputs(text.data, stdout);
    buffer_free(&text);
    setup_free(&setup);
    return true;
}

/* Left to itself, glibc gives each thread of the pool a heap, and keeps in every heap the largest
 * checkpoint or backup that has passed through it. */
static void restrain_allocator(void)
{
    enum { LASTING_THREADS = 3, LARGE_BYTES = 1 << 20 };
    mallopt(M_ARENA_MAX, LASTING_THREADS);
    mallopt(M_MMAP_THRESHOLD, LARGE_BYTES);
    mallopt(M_TRIM_THRESHOLD, 2 * LARGE_BYTES);
}

static bool check_settings(const struct arguments *arguments, struct error *error)
{
    struct daemon_settings settings;
    bool good = daemon_settings_read(&settings, arguments, error);
    if (good) {
        puts("The settings are valid.");
    }
    daemon_settings_free(&settings);
    return good;
}

static bool serve(const struct arguments *arguments, struct error *error)
{
    /* A departed client or a file-size limit is an error to handle, not a reason to die. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    restrain_allocator();
    return process_run(arguments, error);
}

static enum exit_status run(const struct arguments *arguments, struct error *error)
{
    bool good = true;
    if (arguments_get(arguments, "help") != NULL) {
        usage_print(&DAEMON_USAGE, "", stdout);
    } else if (arguments_get(arguments, "version") != NULL) {
        puts("blpd " BLPD_VERSION);
    } else if (arguments_get(arguments, "print-config") != NULL) {
        good = print_settings(arguments, error);
    } else if (arguments_get(arguments, "check-config") != NULL) {
        good = check_settings(arguments, error);
    } else {
        good = serve(arguments, error);
    }
    return good ? EXIT_DONE : EXIT_FAILED;
}

int main(int argc, char **argv)
{
    streams_reserve();
    struct arguments arguments;
    struct error error = {0};
    enum exit_status status =
        arguments_parse(&arguments, &DAEMON_USAGE, argv + (argc > 0), &error) &&
                input_use_encodings(&arguments, &error)
            ? run(&arguments, &error)
            : EXIT_WRONG_CALL;
    if (status != EXIT_DONE && error.message[0] != '\0') {
        journal(JOURNAL_ERROR, "%s", error.message);
    }
    arguments_free(&arguments);
    return (int)status;
}
