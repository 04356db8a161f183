#include "daemon/fleet/gate/follower.h"

#include "daemon/system/journal.h"
#include "storage/fleet.h"

bool follower_open(struct follower *follower, struct server *server, struct store *store,
                   struct error *error)
{
    for (size_t i = 0; i < server->detectors.count; i++) {
        struct served_detector *served = &server->detectors.items[i];
        VEC_PUSH(&follower->detectors, (struct followed){.name = mem_text(served->config.name)});
        struct edition *edition = &follower->detectors.items[i].edition;
        struct offer offer;
        if (!parts_read(store, served->config.name, edition, error)) {
            return false;
        }
        if (edition->models.length > 0 && edition_open(edition, &offer, error)) {
            served_adopt(served, offer);
        } else {
            edition_free(edition);
            journal(JOURNAL_NOTICE, "%s: this gate has no model from its hub yet",
                    served->config.name);
        }
    }
    return true;
}

static bool fetch_parts(struct followed *followed, const struct listing *listing,
                        struct cluster *cluster, struct error *error)
{
    followed->position = listing->position;
    bool good = true;
    for (size_t part = 0; good && part < PARTS; part++) {
        if (listing->digests[part] == followed->edition.digests[part]) {
            continue;
        }
        struct buffer bytes = {0};
        good = (listing->digests[part] == 0 ||
                cluster_get_part(cluster, followed->name, part, &bytes, error)) &&
               edition_take(&followed->edition, part, &bytes, error);
        buffer_free(good ? &followed->unsaved[part] : &bytes);
        if (good) {
            followed->unsaved[part] = bytes;
            followed->is_unsaved[part] = followed->is_stale = true;
        }
    }
    return good;
}

struct adoption {
    struct served_detector *detector;
    struct server *server;
    struct offer offer; /* with no snapshot if only the position has changed */
    uint64_t position;
};

static bool adopt(void *context, struct error *error)
{
    (void)error;
    struct adoption *adoption = context;
    struct served_detector *detector = adoption->detector;
    /* The latest labels are known by the places of their observations in the hub's stream. */
    if (adoption->position > detector->observer.position) {
        detector->observer.position = adoption->position;
    }
    if (adoption->offer.snapshot != NULL) {
        bool was_ready = detector->snapshot->report.ready;
        served_adopt(detector, adoption->offer);
        if (was_ready != detector->snapshot->report.ready) {
            announce_verdict(&adoption->server->subscribers, detector);
        }
    }
    return true;
}

/* Models that cannot be read never replace those that are stored. */
static bool serve(struct followed *followed, size_t at, struct member *member, struct error *error)
{
    struct adoption adoption = {&member->server->detectors.items[at], member->server,
                                .position = followed->position};
    if (followed->is_stale && !edition_open(&followed->edition, &adoption.offer, error)) {
        followed->edition.digests[PART_MODELS] = 0;
        followed->is_unsaved[PART_MODELS] = false;
        return false;
    }
    followed->is_stale = false;
    return member_on_loop(member, adopt, &adoption, error);
}

struct saving {
    struct follower *follower;
    struct member *member;
};

static bool write_parts(void *context, struct error *error)
{
    struct saving *saving = context;
    bool good = true;
    for (size_t i = 0; i < saving->follower->detectors.count; i++) {
        const struct followed *followed = &saving->follower->detectors.items[i];
        for (size_t part = 0; good && part < PARTS; part++) {
            good = !followed->is_unsaved[part] ||
                   parts_write(saving->member->writer->store, followed->name, part,
                               &followed->unsaved[part], error);
        }
    }
    return good;
}

static void free_unsaved(struct follower *follower)
{
    for (size_t i = 0; i < follower->detectors.count; i++) {
        for (size_t part = 0; part < PARTS; part++) {
            follower->detectors.items[i].is_unsaved[part] = false;
            buffer_free(&follower->detectors.items[i].unsaved[part]);
        }
    }
}

static bool follow(struct follower *follower, const struct manifest *manifest,
                   struct member *member, struct error *error)
{
    bool good = true;
    for (size_t i = 0; i < follower->detectors.count; i++) {
        struct followed *followed = &follower->detectors.items[i];
        followed->is_listed = false;
        for (size_t j = 0; j < manifest->listings.count; j++) {
            if (strcmp(manifest->listings.items[j].detector, followed->name) == 0) {
                followed->is_listed = true;
                good = good &&
                       fetch_parts(followed, &manifest->listings.items[j], &member->cluster, error);
                good = serve(followed, i, member, error) && good;
            }
        }
    }
    if (!member_write(member, write_parts, &(struct saving){follower, member}, error)) {
        return false;
    }
    free_unsaved(follower);
    return good;
}

bool follower_catch_up(struct follower *follower, struct member *member, struct error *error)
{
    struct buffer bytes = {0};
    uint64_t revision = 0;
    bool good = cluster_get(&member->cluster, BUCKET_STATE, KEY_MANIFEST, &bytes, &revision, error);
    if (good && revision != 0 && part_digest(&bytes) != follower->manifest) {
        struct fleet_message message;
        good = (message_read(MESSAGE_MANIFEST, bytes.data, bytes.length, &message, error) ||
                FAIL_AT(error, "the hub's state is not taken")) &&
               follow(follower, &message.manifest, member, error);
        if (good) {
            follower->manifest = part_digest(&bytes);
            follower->seq = message.manifest.seq;
            follower->erased = message.manifest.erased;
        }
        message_free(&message);
    }
    buffer_free(&bytes);
    return good;
}

static bool delete_unlisted(void *context, struct error *error)
{
    struct saving *saving = context;
    field_list listed = {0};
    for (size_t i = 0; i < saving->follower->detectors.count; i++) {
        const struct followed *followed = &saving->follower->detectors.items[i];
        if (followed->is_listed) {
            VEC_PUSH(&listed, followed->name);
        }
    }
    bool good = parts_keep_only(saving->member->writer->store, &listed, error);
    free(listed.items);
    return good;
}

bool follower_drop_unlisted(struct follower *follower, struct member *member, struct error *error)
{
    for (size_t i = 0; i < follower->detectors.count; i++) {
        if (!follower->detectors.items[i].is_listed) {
            edition_free(&follower->detectors.items[i].edition);
        }
    }
    return member_write(member, delete_unlisted, &(struct saving){follower, member}, error);
}

void follower_free(struct follower *follower)
{
    free_unsaved(follower);
    for (size_t i = 0; i < follower->detectors.count; i++) {
        free(follower->detectors.items[i].name);
        edition_free(&follower->detectors.items[i].edition);
    }
    free(follower->detectors.items);
}
