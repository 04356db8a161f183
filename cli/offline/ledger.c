#include "cli/offline/ledger.h"

#include "base/hash.h"

/* An id with one content. The latest is shelved under the id alone, and the others with their
 * digest. */
struct version {
    struct version_facts {
        struct occurrence occurrence;
        uint64_t digest;   /* 0 if there is no such version */
        uint64_t score;    /* which one it was, if it has no label */
        uint64_t answered; /* in the latest: the id's scores up to this one are not open */
    } facts;
    struct decision decision; /* once it is labelled, its example's bytes */
};

static void archive_version(struct archive *archive, struct version *version)
{
    archive_array(archive, &version->facts, 1, sizeof version->facts);
    archive_double(archive, &version->decision.p);
    selection_archive(archive, &version->decision.selection);
    archive_buffer(archive, &version->decision.body);
    archive_buffer(archive, &version->decision.features);
}

static uint64_t key_of(const char *id, uint64_t digest)
{
    return hash_bytes(id, strlen(id)) ^ hash_mix(digest);
}

static bool get(struct ledger *ledger, uint64_t key, struct version *version, struct error *error)
{
    bool good = shelf_get(&ledger->shelf, key, &ledger->scratch, error);
    if (good && ledger->scratch.length > 0) {
        struct archive archive = archive_loader(ledger->scratch.data, ledger->scratch.length);
        archive_version(&archive, version);
    }
    return good;
}

static bool put(struct ledger *ledger, uint64_t key, struct version version, struct error *error)
{
    buffer_truncate(&ledger->scratch, 0);
    struct archive archive = archive_saver(&ledger->scratch);
    archive_version(&archive, &version);
    return shelf_put(&ledger->shelf, key, &ledger->scratch, error);
}

struct lookup {
    uint64_t digest;
    struct version latest, earlier;
    struct id_past past;
};

static bool look_up(struct ledger *ledger, const char *id, const struct buffer *body,
                    struct lookup *found, struct error *error)
{
    *found = (struct lookup){.digest = occurrence_digest(body)};
    const struct version_facts *latest = &found->latest.facts;
    bool good = get(ledger, key_of(id, 0), &found->latest, error) &&
                (latest->digest == 0 || found->digest == 0 || found->digest == latest->digest ||
                 get(ledger, key_of(id, found->digest), &found->earlier, error));
    found->past = (struct id_past){latest->occurrence, found->earlier.facts.occurrence,
                                   .is_open = latest->digest != 0 && latest->occurrence.seq == 0};
    return good;
}

static void lookup_free(struct lookup *found)
{
    decision_free(&found->latest.decision);
    decision_free(&found->earlier.decision);
}

/* One label answers all of an id's open scores. */
static struct selection selection_of_both(struct selection earlier, struct selection later)
{
    struct selection both = selection_outranks(&earlier, &later) ? earlier : later;
    both.own_alarms = earlier.own_alarms + later.own_alarms;
    both.own_others = earlier.own_others + later.own_others;
    return both;
}

bool ledger_score(struct ledger *ledger, const struct decision *row, struct error *error)
{
    struct lookup found;
    bool good = look_up(ledger, row->id, &row->body, &found, error);
    struct occurrence own = occurrence_of_score(&found.past, found.digest);
    struct version next = {{.digest = found.digest, .score = ++ledger->scores}, *row};
    if (found.past.is_open) {
        next.decision.selection =
            selection_of_both(found.latest.decision.selection, row->selection);
    }
    next = own.seq != 0 ? found.earlier : next;
    next.facts.answered = own.seq != 0 ? ledger->scores : found.latest.facts.answered;
    if (good && (own.seq == 0 || own.seq != found.past.latest.seq)) {
        uint64_t old = found.latest.facts.digest;
        good = (old == 0 || put(ledger, key_of(row->id, old), found.latest, error)) &&
               put(ledger, key_of(row->id, 0), next, error);
    }
    lookup_free(&found);
    return good;
}

static struct version labelled(struct occurrence occurrence, const struct entry *entry,
                               uint64_t answered)
{
    return (struct version){{occurrence, occurrence.digest, .answered = answered},
                            {.p = entry->served,
                             .selection = entry->selection,
                             .body = entry->body,
                             .features = entry->features}};
}

static bool add_example(struct ledger *ledger, struct entry *entry, const struct decision *row,
                        struct lookup *found, struct error *error)
{
    bool leaves_later = found->earlier.facts.score > found->latest.facts.answered;
    const struct version *scored = leaves_later ? &found->earlier : &found->latest;
    bool is_other = found->digest != scored->facts.digest && entry->body.length > 0;
    decision_join(is_other ? row : &scored->decision, entry);
    entry->seq = ++ledger->examples;
    struct occurrence occurrence;
    occurrence_apply(&occurrence, entry, scored->facts.digest);
    found->latest.facts.answered = leaves_later ? scored->facts.score : ledger->scores;
    struct version example = labelled(occurrence, entry, found->latest.facts.answered);
    return put(ledger, key_of(entry->id, 0), leaves_later ? found->latest : example, error) &&
           (!leaves_later || put(ledger, key_of(entry->id, occurrence.digest), example, error));
}

static bool add_correction(struct ledger *ledger, struct entry *entry, struct lookup *found,
                           struct error *error)
{
    decision_join(&found->latest.decision, entry);
    occurrence_apply(&found->latest.facts.occurrence, entry, 0);
    return put(ledger, key_of(entry->id, 0), found->latest, error);
}

enum ruling ledger_label(struct ledger *ledger, struct entry *entry, const struct decision *row,
                         struct error *error)
{
    if (entry->id == NULL) {
        decision_join(row, entry);
        entry->kind = ENTRY_EXAMPLE;
        entry->seq = ++ledger->examples;
        return RULING_EXAMPLE;
    }
    struct lookup found;
    struct occurrence meant;
    enum ruling ruling = look_up(ledger, entry->id, &entry->body, &found, error)
                             ? occurrence_judge(&found.past, found.digest, entry, &meant, error)
                             : RULING_REFUSED;
    bool good = (ruling != RULING_EXAMPLE || add_example(ledger, entry, row, &found, error)) &&
                (ruling != RULING_CORRECTION || add_correction(ledger, entry, &found, error));
    lookup_free(&found);
    return good ? ruling : RULING_REFUSED;
}

void ledger_free(struct ledger *ledger)
{
    shelf_free(&ledger->shelf);
    buffer_free(&ledger->scratch);
}
