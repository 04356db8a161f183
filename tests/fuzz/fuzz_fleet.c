/* Whatever comes from the cluster. A message that is read must write back the same, a gate's status
 * must make JSON, an item that is taken must be one that the trainer can learn, and an edition that
 * opens must score.
 *
 * An input picks something sound with its first byte, and edits it with the rest. So the seeds stay
 * short, and no change of layout outdates them. */
#include "config/learner.h"
#include "detector/observer.h"
#include "detector/service.h"
#include "detector/traffic_watch.h"
#include "fleet/message.h"
#include "formats/situation.h"
#include "report/fleet.h"
#include "tests/fuzz/support.h"

/* Each kind of message comes first. */
enum { SAMPLE_ITEMS = MESSAGE_LEASE + 1, SAMPLE_MODELS, SAMPLE_FACTS, SAMPLE_ENTITIES, SAMPLES };
enum { EXAMPLES = 60 };

static const char START[] =
    "target odd/1. input load/1. input ship/2. input owner/2. combine odd/1 log_odds."
    "odd(S) { 0.2 }. pinned odd(S) | load(S) { > 0.9 : 0.6 }."
    "pinned odd(S) | @count(ship, '1h') { > 1 : 0.6 }.";

static struct buffer sound[SAMPLES], parts[PARTS];
static size_t entities_part;

static struct detector *new_detector(void)
{
    struct config config = config_defaults();
    struct learner_settings settings = settings_for_learner(&config);
    return detector_new(&settings);
}

static struct situation situation_of(uint64_t number, struct arena *arena)
{
    struct buffer text = {0};
    buffer_printf(&text,
                  "{\"id\":\"c%d\",\"time\":%d,\"data\":{\"load\":%d,\"ship\":{\"id\":\"s%d\"}}}",
                  (int)number, (int)number * 600, (int)number % 5, (int)number % 3);
    struct error error = {0};
    struct situation situation;
    const char *kept = arena_copy(arena, text.data, text.length + 1, 1);
    cJSON *json = json_parse(kept, text.length, arena, &error);
    REQUIRE(json != NULL && situation_from_json(json, arena, &situation, &error), error.message);
    buffer_free(&text);
    return situation;
}

/* As a gate does. The decision stays empty if the models cannot answer. */
static void score(const struct snapshot *snapshot, bool latest, struct decision *decision)
{
    struct arena arena = {0};
    struct observer observer = {.timelines = timelines_new(), .limits = {1 << 20, 16}};
    struct situation situation = situation_of(EXAMPLES + 1, &arena);
    struct observation observation = observer_observe(
        &observer, &snapshot->world, &situation,
        (struct observing){OBSERVE_TO_DECIDE, NAN, .wanted = &snapshot->statistics}, &arena);
    observer_settle(&observer);
    struct service service = service_of(snapshot, latest);
    struct assessment assessment = {0};
    if (service_assess(&service, &observation, (struct blp_query){.limits = {4000, 8000}}, true,
                       &arena, &assessment, &(struct error){0})) {
        REQUIRE(assessment.p >= 0 && assessment.p <= 1, "the score is no probability");
        struct traffic_watch watch = {0};
        traffic_watch_follow(&watch, service.profile);
        traffic_watch_observe(&watch, assessment.readings, false);
        traffic_watch_free(&watch);
        decision_keep(decision, &observation);
        decision->selection.kind = SELECTION_QUIET;
    }
    assessment_free(&assessment);
    observer_free(&observer);
    arena_free(&arena);
}

static void append_item(struct item item, uint64_t number)
{
    struct buffer bytes = {0};
    struct archive archive = archive_saver(&bytes);
    item.detector = "default";
    item_archive(&archive, &item);
    items_append(&sound[SAMPLE_ITEMS], number, bytes.data, bytes.length);
    buffer_free(&bytes);
}

static void write_messages(void)
{
    struct gate_detector detector = {
        "default",
        3,
        {SERVICE_ATTENTION,
         .faults = {&(struct reported_fault){"load", FIELD_FROZEN, .live = true}, 1, 1}}};
    struct gate_status status = {
        "1", "late", .detectors = {&detector, 1, 1},
        .feeds = {&(struct gate_feed){"scale", "down", "refused", true}, 1, 1}};
    struct slice slice = slice_next(&sound[SAMPLE_ITEMS], (struct slice){0}, 40);
    struct fleet_message messages[] = {
        {MESSAGE_PARCEL, .parcel = {1, 2, 3, 4, 5, status, slice}},
        {MESSAGE_RECEIPT, .receipt = {1, 2, 3, 4, {&(struct order){1, 2, "s1"}, 1, 1}, "held"}},
        {MESSAGE_MANIFEST, .manifest = {1, 2, 3, {&(struct listing){"default", 4, {5}}, 1, 1}}},
        {MESSAGE_PIECE, .piece = slice},
        {MESSAGE_LEASE, .lease = {1, 2, 3, false}},
    };
    for (size_t i = 0; i < COUNT_OF(messages); i++) {
        message_write(&messages[i], &sound[messages[i].kind]);
    }
}

static void make_samples(void)
{
    struct detector *detector = new_detector();
    struct error error = {0};
    struct learner_news news;
    struct arena arena = {0};
    REQUIRE(
        detector_set_text(detector, TEXT_START, START, &news, &error) &&
            detector_set_text(detector, TEXT_FACTS, "owner(s1, o1). age(s1) = 3.", &news, &error),
        error.message);
    for (uint64_t seq = 1; seq <= EXAMPLES; seq++) {
        struct situation situation = situation_of(seq, &arena);
        situation.label = seq % 5 > 2 ? LABEL_ANOMALY : LABEL_NORMAL;
        detector_teach(detector, &situation, seq);
    }
    REQUIRE(detector_approve(detector, 1, START, (struct approval_date){0}, &error), error.message);
    struct offer offer = {.snapshot = snapshot_take(detector, EXAMPLES)};
    for (size_t part = 0; part < PARTS; part++) {
        offer_write(&offer, part, &parts[part]);
        entities_part = parts[part].length > 0 ? part : entities_part;
    }
    sound[SAMPLE_MODELS] = parts[PART_MODELS];
    sound[SAMPLE_FACTS] = parts[PART_FACTS];
    sound[SAMPLE_ENTITIES] = parts[entities_part];
    struct decision decision = {0};
    score(offer.snapshot, false, &decision);
    REQUIRE(decision.id != NULL, "the sample cannot be scored");
    append_item((struct item){.kind = ITEM_DECISION, .decision = decision}, 1);
    append_item((struct item){.kind = ITEM_LABEL,
                              .entry = {.id = "c1", .label = LABEL_NORMAL},
                              .remark = {"me", "s1"}},
                2);
    append_item(
        (struct item){.kind = ITEM_LABEL, .entry = {.label = LABEL_NORMAL, .body = decision.body}},
        3);
    append_item((struct item){.kind = ITEM_TRAFFIC, .scored = 9}, 4);
    write_messages();
    decision_free(&decision);
    snapshot_release(offer.snapshot);
    detector_free(detector);
    arena_free(&arena);
}

static void require_json(struct gate_status *status)
{
    struct gate_view gate = {"north", .status = *status};
    struct config config = {.fleet.role = FLEET_HUB};
    struct buffer text = {0};
    struct arena arena = {0};
    fleet_to_json(&(struct json){.out = &text}, NULL, &(struct fleet_view){.gates = {&gate, 1, 1}},
                  (struct fleet_subject){&config, .detector = "default"});
    REQUIRE(json_parse(text.data, text.length, &arena, &(struct error){0}) != NULL, text.data);
    arena_free(&arena);
    buffer_free(&text);
}

static bool try_message(enum message_kind kind, const void *bytes, size_t length)
{
    struct fleet_message message;
    struct error error = {0};
    if (!message_read(kind, bytes, length, &message, &error)) {
        require_message(&error);
        return false;
    }
    struct buffer first = {0};
    struct buffer second = {0};
    if (kind == MESSAGE_PARCEL) {
        require_json(&message.parcel.status);
        slice_join(&message.parcel.slice, &first);
    }
    message_write(&message, &first);
    message_free(&message);
    REQUIRE(message_read(kind, first.data, first.length, &message, &error), error.message);
    message_write(&message, &second);
    REQUIRE(part_digest(&first) == part_digest(&second), "a second writing differs");
    message_free(&message);
    buffer_free(&first);
    buffer_free(&second);
    return true;
}

static bool try_items(const struct buffer *content)
{
    item_list items = {0};
    size_t unreadable = items_read(content, 0, &items);
    struct detector *detector = new_detector();
    struct arena scratch = {0};
    struct erasure erasure = erasure_of("s1", 1);
    for (size_t i = 0; i < 2 * items.count; i++) {
        struct item *item = &items.items[i / 2];
        struct entry joined = {.label = LABEL_ANOMALY};
        struct entry *entry = item->kind == ITEM_DECISION ? &joined : &item->entry;
        if (i % 2 == 0 || item_scrub(item, &erasure) != ITEM_GONE) {
            observation_follow(&item->decision.features, &(uint64_t){200});
            decision_join(&item->decision, &joined);
            entry->kind = ENTRY_EXAMPLE;
            entry->seq = i + 1;
            struct error error = {0};
            REQUIRE(entry->body.length == 0 ||
                        entry_apply(entry, detector, &scratch, &(struct learner_news){0}, &error),
                    error.message);
        }
        entry_free(&joined);
    }
    arena_free(&scratch);
    detector_free(detector);
    items_free(&items);
    return unreadable == 0;
}

static bool try_edition(size_t edited, const struct buffer *bytes)
{
    struct edition edition = {0};
    struct offer offer = {0};
    struct error error = {0};
    bool good = true;
    for (size_t part = 0; part < PARTS; part++) {
        good = edition_take(&edition, part, part == edited ? bytes : &parts[part], &error) && good;
    }
    good = edition_open(&edition, &offer, &error) && good;
    for (int latest = 0; offer.snapshot != NULL && latest < 2; latest++) {
        struct decision decision = {0};
        score(offer.snapshot, latest, &decision);
        decision_free(&decision);
    }
    snapshot_release(offer.snapshot);
    edition_free(&edition);
    return good;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    if (sound[0].length == 0) {
        make_samples();
    }
    if (length == 0) {
        return 0;
    }
    unsigned chosen = bytes[0] % SAMPLES;
    struct buffer edited = {0};
    buffer_append(&edited, sound[chosen].data, sound[chosen].length);
    fuzz_edit(&edited, bytes + 1, length - 1);
    size_t part = chosen == SAMPLE_ENTITIES ? entities_part
                  : chosen == SAMPLE_FACTS  ? PART_FACTS
                                            : PART_MODELS;
    bool is_taken = chosen < SAMPLE_ITEMS
                        ? try_message((enum message_kind)chosen, edited.data, edited.length)
                    : chosen == SAMPLE_ITEMS ? try_items(&edited)
                                             : try_edition(part, &edited);
    REQUIRE(is_taken || length > EDIT_HEAD_BYTES, "a sound sample is refused");
    buffer_free(&edited);
    return 0;
}
