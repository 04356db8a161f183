#include "bench/rig/servers.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "bench/rig/figures.h"
#include <time.h>

enum { PATIENCE_S = 300 };

static pid_t spawn(const char *folder, const char *output, const char *const *words)
{
    pid_t pid = fork();
    if (pid < 0) {
        give_up("cannot fork: %s", strerror(errno));
    }
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        int log = chdir(folder) == 0 ? open(output, O_WRONLY | O_CREAT | O_APPEND, 0600) : -1;
        if (log >= 0 && dup2(log, STDOUT_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0) {
            execvp(words[0], (char *const *)words);
        }
        _exit(127);
    }
    return pid;
}

bool redis_is_installed(void)
{
    int status = -1;
    waitpid(spawn("/", "/dev/null", (const char *[]){"redis-server", "--version", NULL}), &status,
            0);
    return status == 0;
}

void subject_start(struct subject *subject)
{
    char self[PATH_MAX] = "";
    char blpd[PATH_MAX + 8];
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0) {
        give_up("cannot find blpd: %s", strerror(errno));
    }
    snprintf(blpd, sizeof blpd, "%s/blpd", dirname(self));
    const char *blpd_words[] = {blpd,       "--config", "/dev/null", "--socket",
                                "./socket", "--db",     "blpd.db",   NULL};
    /* Snapshots and rewrites of its log would only slow Redis down. */
    const char *redis_words[] = {"redis-server",
                                 "--port",
                                 "0",
                                 "--unixsocket",
                                 "socket",
                                 "--save",
                                 "",
                                 "--appendonly",
                                 "yes",
                                 "--appendfsync",
                                 "always",
                                 "--auto-aof-rewrite-percentage",
                                 "0",
                                 NULL};
    const char *nats_words[] = {"/usr/sbin/nats-server", NULL};
    const char *const *lists[] = {
        subject->kind == BLPD    ? blpd_words
        : subject->kind == REDIS ? redis_words
                                 : nats_words,
        subject->setting != NULL ? (const char *[]){"--set", subject->setting, NULL} : NULL,
        subject->arguments};
    VEC(const char *) words = {0};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (size_t j = 0; lists[i] != NULL && lists[i][j] != NULL; j++) {
            VEC_PUSH(&words, lists[i][j]);
        }
    }
    VEC_PUSH(&words, NULL);
    subject->pid = spawn(subject->folder, "log", words.items);
    free(words.items);
}

struct subject subject_new(enum server_kind kind)
{
    return subject_with(kind, NULL);
}

struct subject subject_with(enum server_kind kind, const char *const *arguments)
{
    struct subject subject = {.kind = kind, .arguments = arguments};
    const char *parent = getenv("TMPDIR");
    snprintf(subject.folder, sizeof subject.folder, "%s/blpd-bench-XXXXXX",
             parent != NULL ? parent : "/var/tmp");
    if (mkdtemp(subject.folder) == NULL) {
        give_up("cannot create %s: %s", subject.folder, strerror(errno));
    }
    subject_start(&subject);
    return subject;
}

void subject_stop(struct subject *subject, int signal_number)
{
    kill(subject->pid, signal_number);
    waitpid(subject->pid, NULL, 0);
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *place)
{
    (void)file, (void)kind, (void)place;
    return remove(path);
}

void subject_free(struct subject *subject)
{
    subject_stop(subject, SIGKILL);
    nftw(subject->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

int subject_connect(const struct subject *subject)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/socket", subject->folder);
    double deadline = now_s() + PATIENCE_S;
    while (now_s() < deadline && waitpid(subject->pid, NULL, WNOHANG) == 0) {
        int link = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (connect(link, (const struct sockaddr *)&address, sizeof address) == 0) {
            return link;
        }
        close(link);
        usleep(1000);
    }
    give_up("a server did not start; see %s/log", subject->folder);
}

double subject_peak_mebibytes(const struct subject *subject)
{
    static const char key[] = "VmHWM:";
    char line[256];
    double kibibytes = 0;
    snprintf(line, sizeof line, "/proc/%d/status", (int)subject->pid);
    FILE *status = fopen(line, "r");
    if (status == NULL) {
        give_up("cannot read %s: %s", line, strerror(errno));
    }
    while (fgets(line, sizeof line, status) != NULL) {
        if (strncmp(line, key, strlen(key)) == 0) {
            kibibytes = strtod(line + strlen(key), NULL);
        }
    }
    fclose(status);
    return kibibytes / 1024;
}

double subject_cpu_s(const struct subject *subject)
{
    clockid_t clock = 0;
    struct timespec used = {0};
    if (clock_getcpuclockid(subject->pid, &clock) != 0 || clock_gettime(clock, &used) != 0) {
        give_up("cannot read a server's processor time");
    }
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}
