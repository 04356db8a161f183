#include "config/keys.h"

#include <stddef.h>

#include "base/number.h"
#include "base/text.h"
#include "learner/settings/settings.h"

#define KEY(member, kind, value) #member, offsetof(struct config, member), value, .type = (kind)
#define WORDS(...)                 \
    .words = (const char *const[]) \
    {                              \
        __VA_ARGS__, NULL          \
    }

const struct key CONFIG_KEYS[] = {
    {KEY(socket, KEY_TEXT, "blpd.sock"), .needs_restart = true,
     .help = "The Unix socket to listen on, unless systemd passes one."},
    {KEY(database, KEY_TEXT, "blpd.db"), .needs_restart = true,
     .help = "The SQLite database. It is created if it does not exist."},
    {KEY(log_level, KEY_CHOICE, "info"), WORDS("error", "warning", "notice", "info"),
     .help = "The least important messages to log."},

    {KEY(detectors, KEY_LIST, ""), .needs_restart = true,
     .help =
         "The anomaly types to learn, each with its own labels. With none, there is one: default."},
    {"serve", offsetof(struct config, serve_latest), "approved", .type = KEY_CHOICE,
     WORDS("approved", "latest"),
     .help = "approved serves the approved model once there is one; latest always the live one."},

    {KEY(learner.admission, KEY_CHOICE, "guarded"), WORDS("guarded", "greedy"),
     .help = "guarded admits a field once it has won its bets; greedy climbs likelihood."},
    {KEY(learner.alpha, KEY_REAL, "0.05"), .least = 0, .above_least = true, .most = 1,
     .help = "The chance of ever admitting any redundant field."},
    {KEY(learner.cpt, KEY_CHOICE, "real"), WORDS("real", "binary"),
     .help = "binary tables hold only 0 and 1, and allow one clause."},
    {KEY(learner.penalty, KEY_CHOICE, "none"), WORDS("none", "soft", "mdl"),
     .help = "A charge for size: soft is 2 nats a literal, mdl the description length."},
    {KEY(learner.min_gain, KEY_REAL, "0.0005"), .least = 0, .most = 1,
     .help = "The share of the log loss that a literal must save to enter and to stay."},
    {KEY(learner.max_body, KEY_WHOLE, "3"), .least = 0, .most = 64,
     .help = "Most literals in a body. 0 means the language's limit, 64."},
    {KEY(learner.max_clauses, KEY_WHOLE, "15"), .least = 1, .most = SETTING_MOST_CLAUSES,
     .help = "Most learned clauses."},
    {KEY(learner.max_fields, KEY_WHOLE, "1024"), .least = 1, .most = SETTING_MOST_FIELDS,
     .help = "Most fields to learn from at once. A number takes 400 KiB, a category from 80."},
    {KEY(learner.max_links, KEY_WHOLE, "3"), .least = 0, .most = SETTING_MOST_LINKS,
     .help = "Most links between a situation and an entity that a clause reads."},

    {KEY(learner.temperature, KEY_REAL, "0"), .least = 0, .most = 1000,
     .help = "Simulated annealing: nats of noise in the choice of refinements, cooling with age."},
    {KEY(learner.miss_cost, KEY_REAL, "1"), .least = 0.001, .most = 1000,
     .help = "What a missed anomaly costs, in false alarms. It weights the search's loss."},
    {KEY(learner.start, KEY_TEXT, ""), .help = "A file with an expert's starting program."},
    {KEY(learner.modes, KEY_TEXT, ""),
     .help = "A file of mode declarations that restrict the search."},
    {KEY(learner.seed, KEY_WHOLE, "1"), .least = 0, .most = 9007199254740992.0,
     .help = "Seeds the learner's random choices."},

    {KEY(knowledge.facts, KEY_TEXT, ""), .help = "A file of facts for the knowledge base."},
    {KEY(knowledge.forbidden, KEY_LIST, ""),
     .help = "Fields that the learner must never use; a+b forbids using both."},
    {KEY(knowledge.required, KEY_LIST, ""), .help = "Fields that a ready program must use."},
    {KEY(knowledge.raises, KEY_LIST, ""),
     .help = "Fields, or field=value, that must not turn out to lower the score."},
    {KEY(knowledge.lowers, KEY_LIST, ""),
     .help = "Fields, or field=value, that must not turn out to raise it."},

    {KEY(time.zone, KEY_TEXT, ""), .needs_restart = true,
     .help =
         "For hours and weekdays, as in Europe/Oslo. With none, a time's own offset, or else UTC."},
    {KEY(time.megabytes, KEY_WHOLE, "800"), .least = 1, .most = 1e6,
     .help = "Memory for the entities' timelines. Beyond it, those that matter least are dropped."},
    {KEY(time.candidates, KEY_WHOLE, "512"), .least = 0, .most = 2048,
     .help = "Most measures of behaviour for the learner to choose from. Each takes 6 bytes a "
             "decision."},

    {KEY(alarms.max_false_rate, KEY_REAL, "0.1"), .least = 0, .above_least = true, .most = 1,
     .help = "The share of normal situations that may raise an alarm."},
    {KEY(alarms.max_missed_rate, KEY_REAL, "0.1"), .least = 0, .above_least = true, .most = 1,
     .help = "The share of anomalies that may pass without one."},

    {KEY(alarms.budget, KEY_REAL, "1"), .least = 0, .above_least = true, .most = 1,
     .help = "The share of all situations that may raise an alarm. It overrides the missed rate."},
    {KEY(alarms.audit_share, KEY_REAL, "0"), .least = 0, .most = 1,
     .help = "The share of quiet situations to mark, at random, for inspection."},
    {KEY(alarms.audit_seed, KEY_WHOLE, "0"), .least = 0, .most = 9007199254740992.0,
     .help = "Seeds that choice. With 0, the seed is a secret of the database."},

    {KEY(novelty.share, KEY_REAL, "0.01"), .least = 0, .most = 0.5,
     .help = "The share of observations to pick for inspection because they are unusual."},

    {KEY(maintenance.examples, KEY_WHOLE, "1000"), .least = 1, .most = 1e12,
     .help = "Most labelled examples between two maintenance visits."},
    {KEY(maintenance.period_hours, KEY_REAL, "0"), .least = 0, .most = 1e5,
     .help = "The time between visits. With examples_per_hour, it replaces examples."},
    {KEY(maintenance.examples_per_hour, KEY_REAL, "0"), .least = 0, .most = 1e10,
     .help = "The top rate of labelled examples."},
    {KEY(maintenance.factor, KEY_REAL, "3"), .least = 0, .above_least = true, .most = 1e6,
     .help = "How many such intervals a structure must outlast to count as stable."},

    {KEY(storage.checkpoint_every, KEY_WHOLE, "50000"), .least = 1, .most = 1e9,
     .help = "Log entries between checkpoints, or a tenth of the lasting facts if that is more."},

    {KEY(storage.keep_entries, KEY_WHOLE, "2000000"), .least = 0, .most = 1e15,
     .help = "Most log entries to keep, or 0 for all. Older labels cannot be corrected."},
    {KEY(storage.keep_decisions, KEY_WHOLE, "1000000"), .least = 0, .most = 1e15,
     .help = "Most decisions to keep for each detector, or 0 for all. Open flagged ones go last."},
    {KEY(storage.keep_days, KEY_REAL, "0"), .least = 0, .most = 1e5,
     .help = "Most days to keep entries and decisions, or 0 for no limit."},
    {KEY(storage.keep_megabytes, KEY_WHOLE, "0"), .least = 0, .most = 1e9,
     .help = "The size at which the oldest entries and decisions make room, or 0 for no limit."},
    {KEY(storage.keep_history, KEY_WHOLE, "2000"), .least = 0, .most = 1e15,
     .help = "Most structures, models and reports to keep for each detector, or 0 for all."},
    {KEY(storage.backup_folder, KEY_TEXT, ""),
     .help = "Where backups go. With none, it is \"backups\" beside the database."},

    {KEY(roles.score, KEY_LIST, "*"),
     .help = "Who may score: users, @groups, or * for all who can open the socket."},
    {KEY(roles.label, KEY_LIST, ""), .help = "Who may learn, label, assert and retract."},
    {KEY(roles.read, KEY_LIST, ""),
     .help = "Who may read programs, reasons, reports, history and events."},
    {KEY(roles.admin, KEY_LIST, ""),
     .help = "Who may do everything, beside root and the daemon's own user."},

    {KEY(http.listen, KEY_ADDRESS, ""), .needs_restart = true,
     .help = "Where to serve HTTP. Beyond loopback it needs http.tokens."},
    {KEY(http.tokens, KEY_TEXT, ""),
     .help = "A file with a line of NAME ROLE[,ROLE]... TOKEN for each HTTP client."},
    {KEY(http.hosts, KEY_LIST, ""),
     .help = "Names that clients may use for this host, beside localhost and its address."},

    {KEY(mqtt.broker, KEY_ADDRESS, ""),
     .help = "The MQTT 5 broker that brings the feeds, and gets their replies and all events."},
    {KEY(mqtt.prefix, KEY_NAME, "blpd"), .help = "The start of the topics that blpd publishes to."},
    {KEY(mqtt.client_id, KEY_NAME, ""),
     .help = "Names the session, so each daemon needs its own. With none, it is the prefix."},
    {KEY(mqtt.user, KEY_NAME, ""), .help = "The user at the broker."},
    {KEY(mqtt.password_file, KEY_TEXT, ""), .help = "A file with that user's password."},
    {KEY(mqtt.tls, KEY_CHOICE, "auto"), WORDS("auto", "true", "false"),
     .help =
         "auto uses TLS beyond loopback, on port 8883, or with mqtt.ca_file or mqtt.cert_file."},
    {KEY(mqtt.ca_file, KEY_TEXT, ""),
     .help = "The authorities that may sign the broker's certificate. With none, the system's."},
    {KEY(mqtt.check_name, KEY_CHOICE, "true"), WORDS("false", "true"),
     .help = "Whether that certificate must be for the host in mqtt.broker."},
    {KEY(mqtt.cert_file, KEY_TEXT, ""), .help = "blpd's certificate, if the broker asks for one."},
    {KEY(mqtt.key_file, KEY_TEXT, ""), .help = "Its private key, with no passphrase."},

    {KEY(fleet.role, KEY_CHOICE, "none"), WORDS("none", "gate", "hub"), .needs_restart = true,
     .help = "A gate scores with its hub's model, and forwards its decisions and labels."},
    {KEY(fleet.name, KEY_NAME, ""), .needs_restart = true,
     .help = "This daemon's name in the fleet: letters, digits, - and _. A gate needs one."},
    {KEY(fleet.servers, KEY_LIST, ""), .needs_restart = true,
     .help = "The NATS servers, each like nats://10.0.0.1:4222."},
    {KEY(fleet.prefix, KEY_NAME, "blpd"), .needs_restart = true,
     .help = "The start of its subjects and streams. Each hub needs its own."},
    {KEY(fleet.replicas, KEY_WHOLE, "0"), .least = 0, .most = 5, .needs_restart = true,
     .help = "Copies of each stream that the hub makes. 0 is one for each server, up to three."},
    {KEY(fleet.user, KEY_NAME, ""), .needs_restart = true, .help = "The user at the servers."},
    {KEY(fleet.password_file, KEY_TEXT, ""), .needs_restart = true,
     .help = "A file with that user's password."},
    {KEY(fleet.credentials_file, KEY_TEXT, ""), .needs_restart = true,
     .help = "A NATS credentials file, with a JWT and a seed, in place of those two."},
    {KEY(fleet.tls, KEY_CHOICE, "auto"), WORDS("auto", "true", "false"), .needs_restart = true,
     .help =
         "auto uses TLS beyond loopback, for tls://, or with fleet.ca_file or fleet.cert_file."},
    {KEY(fleet.ca_file, KEY_TEXT, ""), .needs_restart = true,
     .help = "The authorities that may sign the servers' certificates. With none, the system's."},
    {KEY(fleet.cert_file, KEY_TEXT, ""), .needs_restart = true,
     .help = "blpd's certificate, if the servers ask for one."},
    {KEY(fleet.key_file, KEY_TEXT, ""), .needs_restart = true,
     .help = "Its private key, with no passphrase."},
    {KEY(fleet.retired, KEY_LIST, ""),
     .help = "Gates that are gone for good, so that the hub no longer waits for them."},
    {KEY(fleet.take_over, KEY_CHOICE, "false"), WORDS("false", "true"), .needs_restart = true,
     .help = "Lets a hub with a new database replace one that has stopped."},

    {KEY(limits.line_bytes, KEY_WHOLE, "1048576"), .least = 1024, .most = 268435456,
     .help = "The longest request, message of a feed, or row of a file."},
    {KEY(limits.connections, KEY_WHOLE, "256"), .least = 1, .most = 65536,
     .help = "Most clients at once."},
    {KEY(limits.facts, KEY_WHOLE, "5000000"), .least = 1, .most = 1e9,
     .help = "Most lasting facts that assert may bring a detector to."},
    {KEY(limits.grounding_steps, KEY_WHOLE, "2000000"), .least = 100, .most = 1e10,
     .help = "Most steps of proof for one situation or query."},
    {KEY(limits.inference_cells, KEY_WHOLE, "16000000"), .least = 100, .most = 1e10,
     .help = "Most table cells that exact inference may compute for one."},
};

const size_t CONFIG_KEY_COUNT = COUNT_OF(CONFIG_KEYS);

#define FEED_KEY(member, kind) #member, offsetof(struct feed_config, member), "", .type = (kind)

const struct key FEED_KEYS[] = {
    {FEED_KEY(topic, KEY_NAME),
     .help = "The topic filter, which may have + and #. It must be set."},
    {"op", offsetof(struct feed_config, op), "score", .type = KEY_CHOICE, .words = FEED_OP_NAMES,
     .help = "What is done with each message."},
    {FEED_KEY(detector, KEY_NAME), .help = "The detector. With none, it is the first."},
    {FEED_KEY(id, KEY_NAME), .help = "The dotted path of the record's id. With none, it is id."},
    {FEED_KEY(time, KEY_NAME), .help = "The path of its time."},
    {FEED_KEY(label, KEY_NAME), .help = "The path of its label. With none, it is label."},
    {FEED_KEY(positive, KEY_NAME), .help = "The label of an anomaly. Any other is normal."},
    {FEED_KEY(negative, KEY_NAME), .help = "The normal label. Any other is an anomaly."},
    {FEED_KEY(ignore, KEY_LIST), .help = "Paths to leave out."},
    {FEED_KEY(category, KEY_LIST), .help = "Paths whose numbers are codes."},
    {FEED_KEY(entity, KEY_LIST), .help = "Paths of categories whose history counts."},
    {FEED_KEY(dates, KEY_NAME), .help = "dmy or mdy, for dates like 01/02/2026."},
    {FEED_KEY(time_format, KEY_NAME), .help = "The form of times, as for strptime."},
};

const size_t FEED_KEY_COUNT = COUNT_OF(FEED_KEYS);

const struct key *feed_find_key(const char *name, struct error *error)
{
    struct nearest_name nearest = {.wanted = name};
    name = strcmp(name, "time-format") == 0 ? "time_format" : name; /* as the option is spelt */
    for (size_t i = 0; i < FEED_KEY_COUNT; i++) {
        if (strcmp(FEED_KEYS[i].name, name) == 0) {
            return &FEED_KEYS[i];
        }
        nearest_offer(&nearest, FEED_KEYS[i].name);
    }
    error_set(error, ERROR_BAD_SETTING, "unknown setting of a feed \"%.80s\"; the nearest is %s",
              name, nearest.best);
    return NULL;
}

const char *key_leaf(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot != NULL ? dot + 1 : name;
}

/* A key that is only in the wrong section is a better guess than one that is spelt alike. */
static const char *nearest_key(const char *name)
{
    struct nearest_name nearest = {.wanted = name};
    const char *misplaced = NULL;
    for (size_t i = 0; i < CONFIG_KEY_COUNT; i++) {
        const char *known = CONFIG_KEYS[i].name;
        nearest_offer(&nearest, known);
        misplaced = strcmp(key_leaf(known), key_leaf(name)) == 0 ? known : misplaced;
    }
    return misplaced != NULL ? misplaced : nearest.best;
}

const struct key *config_find_key(const char *name, struct error *error)
{
    for (size_t i = 0; i < CONFIG_KEY_COUNT; i++) {
        if (strcmp(CONFIG_KEYS[i].name, name) == 0) {
            return &CONFIG_KEYS[i];
        }
    }
    error_set(error, ERROR_BAD_SETTING, "unknown setting \"%.80s\"; the nearest is %s", name,
              nearest_key(name));
    return NULL;
}

bool key_is_per_detector(const struct key *key)
{
    static const char *const prefixes[] = {"serve",
                                           "learner.",
                                           "knowledge.",
                                           "alarms.",
                                           "novelty.",
                                           "maintenance.",
                                           "time.megabytes",
                                           "time.candidates",
                                           "limits.grounding_steps",
                                           "limits.inference_cells"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        found = found || strncmp(key->name, prefixes[i], strlen(prefixes[i])) == 0;
    }
    return found;
}

bool config_is_section(const char *name)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < CONFIG_KEY_COUNT; i++) {
        if (strncmp(CONFIG_KEYS[i].name, name, length) == 0 && CONFIG_KEYS[i].name[length] == '.') {
            return true;
        }
    }
    return false;
}

void key_describe_values(const struct key *key, struct buffer *out)
{
    if (key->type == KEY_LIST) {
        buffer_puts(out, "a list of names");
    } else if (key->type == KEY_ADDRESS) {
        buffer_puts(out, "HOST:PORT, or nothing");
    } else if (key->type == KEY_NAME) {
        buffer_puts(out, key->fallback[0] == '\0' ? "text, or nothing" : "text");
    } else if (key->type == KEY_TEXT) {
        buffer_puts(out, key->fallback[0] == '\0' ? "a path, or nothing" : "a path");
    } else if (key->type == KEY_CHOICE) {
        for (size_t i = 0; key->words[i] != NULL; i++) {
            buffer_puts(out, i == 0 ? "" : key->words[i + 1] == NULL ? " or " : ", ");
            buffer_puts(out, key->words[i]);
        }
    } else {
        buffer_puts(out, key->type == KEY_WHOLE ? "a whole number " : "a number ");
        buffer_puts(out, key->above_least ? "above " : "from ");
        number_print(out, key->least);
        buffer_puts(out, key->above_least ? " and at most " : " to ");
        number_print(out, key->most);
    }
}
