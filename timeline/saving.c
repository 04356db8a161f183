/* The timelines as saved parts, and the records of the arrivals since. */
#include <stdlib.h>

#include "base/sections.h"
#include "timeline/state.h"
#include <math.h>

struct timelines *timelines_share(const struct timelines *timelines)
{
    struct timelines *copy = mem_copy(timelines, 1, sizeof *copy);
    slots_copy(&copy->slots, &timelines->slots);
    VEC_COPY(&copy->menu.questions, &timelines->menu.questions);
    timeline_hold(copy->stream);
    copy->entities = directory_share(&timelines->entities);
    for (size_t role = 0; role < MOST_ROLES; role++) {
        VEC_COPY(&copy->fixes[role], &timelines->fixes[role]);
    }
    copy->digests = digests_copy(&timelines->digests);
    norms_unshare(&copy->norms);
    return copy;
}

struct part {
    struct timelines *timelines;
    size_t listing;
};

static void archive_head(struct archive *archive, void *part)
{
    struct timelines *timelines = ((struct part *)part)->timelines;
    archive_u64(archive, &timelines->arrivals);
    archive_u64(archive, &timelines->events);
    archive_array(archive, &timelines->clock_began_s, 1, sizeof timelines->clock_began_s);
    slots_archive(archive, &timelines->slots);
    menu_archive(archive, &timelines->menu, &timelines->slots);
    timeline_archive(archive, &timelines->stream);
    directory_archive(archive, &timelines->entities);
    for (size_t role = 0; role < MOST_ROLES; role++) {
        neighbours_archive(archive, &timelines->fixes[role]);
    }
    digests_archive(archive, &timelines->digests);
    norms_archive(archive, &timelines->norms);
}

static void archive_entities(struct archive *archive, void *context)
{
    struct part *part = context;
    directory_archive_part(archive, &part->timelines->entities, &part->listing);
}

static const struct section SECTIONS[] = {{"stream", 1, true, archive_head},
                                          {"timelines", 1, true, archive_entities}};

/* After the first part, `next` is 1 + the next listing. */
static size_t next_after(const struct part *part)
{
    return part->listing < part->timelines->entities.room ? part->listing + 1 : TIMELINES_END;
}

void timelines_save_part(struct timelines *timelines, size_t *next, struct buffer *out)
{
    struct part part = {timelines, *next - (*next > 0)};
    sections_save(&SECTIONS[*next > 0], 1, &part, out);
    *next = next_after(&part);
}

bool timelines_load_part(struct timelines *timelines, size_t *next, const struct buffer *bytes,
                         struct error *error)
{
    struct part part = {timelines, *next - (*next > 0)};
    bool loaded = sections_load(&SECTIONS[*next > 0], 1, &part, bytes->data, bytes->length, error);
    *next = next_after(&part);
    return loaded;
}

static void archive_incoming(struct archive *archive, struct incoming *incoming)
{
    archive_array(archive, &incoming->time_s, 1, sizeof incoming->time_s);
    archive_array(archive, &incoming->digest, 1, sizeof incoming->digest);
    archive_u64(archive, &incoming->limits.bytes);
    archive_u64(archive, &incoming->limits.candidates);
    archive_bool(archive, &incoming->is_plain);
}

void incoming_encode(const struct incoming *incoming, const struct buffer *situation,
                     struct buffer *out)
{
    struct archive archive = archive_saver(out);
    struct incoming copy = *incoming;
    archive_incoming(&archive, &copy);
    /* The id matters only where facts name it. */
    archive_text(&archive, incoming->situation->fact_count > 0 ? incoming->situation->id : NULL);
    archive_count(&archive, situation->length);
    buffer_append(out, situation->data, situation->length);
}

bool timelines_replay(struct timelines *timelines, uint64_t first, const struct buffer *records)
{
    struct archive archive = archive_loader(records->data, records->length);
    struct arena arena = {0};
    for (uint64_t number = first; archive.remaining > 0 && !archive.failed; number++) {
        struct situation situation;
        struct incoming incoming = {.situation = &situation};
        archive_incoming(&archive, &incoming);
        const char *id = archive_text(&archive, NULL);
        size_t length = archive_count(&archive, 0);
        const unsigned char *bytes = archive_take(&archive, length);
        arena_reset(&arena);
        if (number > timelines->arrivals &&
            archive_require(&archive,
                            bytes != NULL && situation_decode(bytes, length, &arena, &situation))) {
            situation.id = id;
            timelines->arrivals = number - 1; /* records may have been lost to a full disk */
            incoming.entities = entities_of(&situation, &arena);
            struct inquiry inquiry = {
                .enters = true, .novelty = &(struct novelty){0}, .explained_from = INFINITY};
            timelines_enter(timelines,
                            timelines_observe(timelines, &incoming, inquiry, NULL, &arena));
        }
    }
    arena_free(&arena);
    return !archive.failed;
}
