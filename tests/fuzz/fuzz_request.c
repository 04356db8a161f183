/* Request lines, through a whole daemon but for its sockets and its workers' threads. It has been
 * taught two small models, and starts afresh after each input that stored anything. Each line must
 * get one sound reply, and the log must replay to the learners that took it in. */
#include <libgen.h>
#include <limits.h>
#include <unistd.h>

#include "base/random.h"
#include "base/text.h"
#include "daemon/daemon.h"
#include "daemon/ops/ops.h"
#include "daemon/transport/socket/lines.h"
#include "formats/json/quick.h"
#include "formats/json/read.h"
#include "formats/json/write.h"
#include "report/page/page.h"
#include "storage/restore.h"
#include "storage/sql.h"
#include "tests/fuzz/support.h"

enum { EXAMPLES = 150, MOST_LINES = 12 };

static struct daemon blpd;
static struct server *server;
static struct buffer taught_database;

struct wait {
    struct awaiter awaiter; /* first, so that it leads to the rest */
    struct buffer *reply;
    bool is_over;
};

static void deliver(struct awaiter *awaiter, struct buffer *reply)
{
    struct wait *wait = (struct wait *)awaiter;
    REQUIRE(!wait->is_over, reply->data);
    buffer_append(wait->reply, reply->data, reply->length);
    wait->is_over = true;
}

/* Gives the workers and the loop their turns until the reply has come. */
static void run_job(struct job *job, struct buffer *reply)
{
    struct pipeline *pipeline = server->pipeline;
    struct wait wait = {.awaiter.deliver = deliver, .reply = reply};
    server_submit(server, job, &wait.awaiter);
    while (!wait.is_over || pipeline->writer.jobs.first != NULL) {
        server_post(server);
        writer_take(&blpd.writer, mailbox_take(&pipeline->writer, 0));
        for (struct jobs jobs = mailbox_take(&pipeline->trainer, 0); jobs.first != NULL;) {
            trainer_take(&blpd.trainer, jobs_pop(&jobs));
        }
        uv_run(server->loop, UV_RUN_NOWAIT);
    }
}

static void run_own_job(enum job_kind kind)
{
    struct buffer reply = {0};
    run_job(job_new(kind), &reply);
    buffer_free(&reply);
}

/* Returns whether it changed the database. */
static bool ask(const char *line, size_t length, struct buffer *reply)
{
    struct client administrator = {.caller = {ANY_ROLE, "fuzzer", false}};
    int changes = sqlite3_total_changes(blpd.writer.store->db);
    struct job *job = ops_handle(server, &administrator, line, length, reply);
    if (job != NULL) {
        REQUIRE(reply->length == 0, line);
        run_job(job, reply);
    }
    if (job != NULL || server->for_writer.first != NULL) {
        run_own_job(JOB_SYNC);
    }
    REQUIRE(server->pipeline->learning_backlog == 0 && server->pipeline->decision_backlog == 0,
            line);
    return sqlite3_total_changes(blpd.writer.store->db) != changes;
}

static void start_server(void)
{
    char path[PATH_MAX];
    fuzz_file("blpd.db.lock", (const uint8_t *)"", 0);
    snprintf(path, sizeof path, "%s",
             fuzz_file("blpd.db", (const uint8_t *)buffer_text(&taught_database),
                       taught_database.length));
    char *words[] = {"--db",
                     path,
                     "--set=log_level=error",
                     "--set=detectors=plain,linked",
                     "--set=learner.admission=greedy",
                     "--set=maintenance.examples=50",
                     "--set=alarms.audit_share=0.5",
                     "--set=alarms.audit_seed=1",
                     "--set=limits.grounding_steps=20000",
                     NULL};
    struct arguments arguments;
    struct daemon_settings settings;
    struct error error = {0};
    REQUIRE(arguments_parse(&arguments, &DAEMON_USAGE, words, &error) &&
                daemon_settings_read(&settings, &arguments, &error) && daemon_init(&blpd, &error) &&
                daemon_open(&blpd, &settings, &error) &&
                sql_script(blpd.writer.store, "PRAGMA synchronous = OFF", &error),
            error.message);
    arguments_free(&arguments);
    server = &blpd.server;
    run_own_job(JOB_SYNC);
    server->is_serving = true;
}

/* One detector comes to use the fast path, and the other the engine. */
static void print_example(struct buffer *line, size_t number, struct random *random)
{
    bool label = random_below(random, 3) == 0;
    bool sign = label != (random_below(random, 20) == 0);
    buffer_printf(line, "{\"op\":\"learn\",\"id\":\"c%zu\",\"label\":%s,", number,
                  label ? "true" : "false");
    if (number % 2 == 0) {
        buffer_printf(line, "\"data\":{\"origin\":\"%s\",\"kg\":%zu}}", sign ? "Brazil" : "SE",
                      (size_t)random_below(random, 10) + (label ? 5 : 0));
    } else {
        buffer_printf(
            line, "\"detector\":\"linked\",\"data\":{\"crew\":[{\"id\":\"p%zu\",\"cleared\":%s}]}}",
            number, sign ? "false" : "true");
    }
}

static void make_taught_database(void)
{
    struct random random = random_seeded(1);
    struct buffer line = {0};
    struct buffer reply = {0};
    start_server();
    for (size_t i = 0; i < (size_t)2 * EXAMPLES; i++) {
        buffer_truncate(&line, 0);
        buffer_truncate(&reply, 0);
        print_example(&line, i, &random);
        REQUIRE(ask(line.data, line.length, &reply), reply.data);
    }
    for (size_t i = 0; i < server->detectors.count; i++) {
        REQUIRE(server->detectors.items[i].snapshot->status.clauses > 0, "nothing was learned");
    }
    run_own_job(JOB_STOP);
    sqlite3_int64 length = 0;
    unsigned char *bytes = sqlite3_serialize(blpd.writer.store->db, "main", &length, 0);
    buffer_append(&taught_database, bytes, (size_t)length);
    sqlite3_free(bytes);
    daemon_free(&blpd);
    buffer_free(&line);
    buffer_free(&reply);
}

/* Numbers are printed without loss, so equal texts mean equal trees. */
static void require_same_json(const cJSON *first, const cJSON *second)
{
    struct buffer texts[2] = {{0}};
    json_copy(&(struct json){.out = &texts[0]}, NULL, first);
    json_copy(&(struct json){.out = &texts[1]}, NULL, second);
    require_same_text(texts[0].data, texts[1].data);
    buffer_free(&texts[0]);
    buffer_free(&texts[1]);
}

static void check_quick_reader(struct line line, const cJSON *request, struct arena *arena)
{
    const cJSON *quick = json_parse_quickly(line.text, line.length, arena);
    if (quick != NULL) {
        REQUIRE(request != NULL, line.text);
        require_same_json(quick, request);
    }
}

static double probability_in(const cJSON *member, const char *text)
{
    REQUIRE(cJSON_IsNumber(member) && member->valuedouble >= 0 && member->valuedouble <= 1, text);
    return member->valuedouble;
}

static void check_success(const char *op, const cJSON *reply, const char *text)
{
    if (strcmp(op, "score") == 0) {
        bool alarm =
            probability_in(json_member(reply, "p"), text) >= reply_number(reply, "threshold");
        REQUIRE(alarm == cJSON_IsTrue(json_member(reply, "alarm")), text);
    } else if (strcmp(op, "query") == 0) {
        double sum = 0;
        const cJSON *value = NULL;
        cJSON_ArrayForEach(value, json_member(reply, "posterior")) {
            sum += probability_in(value, text);
        }
        REQUIRE(fabs(sum - 1) < 1e-9, text);
    } else if (strcmp(op, "report") == 0) {
        struct buffer page = {0};
        page_draw(&page, "report", reply, NULL);
        REQUIRE(strcasestr(page.data, "<script") == NULL, page.data);
        buffer_free(&page);
    } else if (strcmp(op, "backup") == 0) {
        char *folder = mem_text(reply_text(reply, "path"));
        REQUIRE(strcmp(strrchr(dirname(folder), '/'), "/backups") == 0, text);
        REQUIRE(unlink(reply_text(reply, "path")) == 0, text);
        free(folder);
    }
}

static void check_reply(const cJSON *request, const struct buffer *line)
{
    const char *text = buffer_text(line);
    REQUIRE(line->length > 0 && strchr(text, '\n') == text + line->length - 1, text);
    REQUIRE(text_valid_bytes(text, line->length) == line->length, text);
    cJSON *reply = cJSON_ParseWithOpts(text, NULL, true);
    REQUIRE(cJSON_IsBool(json_member(reply, "ok")), text);
    require_same_json(json_member(request, "tag"), json_member(reply, "tag"));
    if (cJSON_IsTrue(json_member(reply, "ok"))) {
        check_success(reply_text(request, "op"), reply, text);
    } else {
        const cJSON *error = json_member(reply, "error");
        REQUIRE(reply_text(error, "message")[0] != '\0', text);
        REQUIRE(text_find((const char *const[]){"", "io", "damaged", NULL},
                          reply_text(error, "code")) < 0,
                text);
    }
    cJSON_Delete(reply);
}

static void require_replay(void)
{
    struct restored restored;
    struct buffer states[2] = {{0}};
    struct error error = {0};
    REQUIRE(restore_roster(blpd.writer.store, NULL, NULL, &restored, &error), error.message);
    roster_save(&blpd.trainer.roster, &states[0]);
    roster_save(&restored.roster, &states[1]);
    REQUIRE(states[0].length == states[1].length &&
                memcmp(states[0].data, states[1].data, states[0].length) == 0,
            "the learners and their log");
    buffer_free(&states[0]);
    buffer_free(&states[1]);
    roster_free(&restored.roster);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    if (server == NULL) {
        make_taught_database();
        start_server();
    }
    struct lines lines = {.ended = true};
    struct line line;
    bool changed = false;
    lines_add(&lines, (const char *)bytes, length);
    for (size_t i = 0; i < MOST_LINES && lines_next(&lines, length, &line); i++) {
        struct buffer reply = {0};
        struct arena arena = {0};
        const cJSON *request = json_parse(line.text, line.length, &arena, &(struct error){0});
        check_quick_reader(line, request, &arena);
        changed |= ask(line.text, line.length, &reply);
        check_reply(request, &reply);
        arena_free(&arena);
        buffer_free(&reply);
    }
    lines_free(&lines);
    if (changed) {
        require_replay();
        daemon_free(&blpd);
        start_server();
    }
    return 0;
}
