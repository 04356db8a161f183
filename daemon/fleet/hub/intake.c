#include "daemon/fleet/hub/intake.h"

#include <math.h>

#include "daemon/system/clock.h"
#include "daemon/system/journal.h"

/* A gate that only gives signs of life is stored this seldom. */
enum { HEARD_STORED_S = 60 };

enum { LASTING_GAP_TIMES = 3 };

void parcel_intake_open(struct parcel_intake *intake, struct member *member, roll *gates)
{
    *intake = (struct parcel_intake){member, .gates = gates};
    for (size_t i = 0; i < member->server->detectors.count; i++) {
        VEC_PUSH(&intake->detectors, mem_text(member->server->detectors.items[i].config.name));
        intake->numbers[i] = member->server->detectors.items[i].number;
    }
}

static bool number_detector(const struct parcel_intake *intake, struct item *item,
                            struct error *error)
{
    for (size_t i = 0; i < intake->detectors.count; i++) {
        if (strcmp(intake->detectors.items[i], item->detector) == 0) {
            item->decision.detector = item->entry.detector = intake->numbers[i];
            return true;
        }
    }
    return FAIL(error, ERROR_CONFLICT,
                "its parcels are held in the cluster, since the hub has no detector \"%.64s\"",
                item->detector);
}

/* The slices are joined by now. False if the parcel must stay in the stream. */
static bool accept_items(struct parcel_intake *intake, struct known_gate *gate,
                         const struct parcel *parcel)
{
    struct parcel_items accepted = {.erased = parcel->erased};
    struct error error;
    size_t unreadable = items_read(&gate->partial, gate->record.received, &accepted.items);
    buffer_free(&gate->partial);
    for (size_t i = 0; i < accepted.items.count; i++) {
        if (!number_detector(intake, &accepted.items.items[i], &error)) {
            gate_note_problem(gate, &error);
            items_free(&accepted.items);
            return false;
        }
    }
    if (unreadable > 0) {
        error_set(&error, ERROR_DAMAGED,
                  "%zu of its decisions or labels are damaged, and are left out", unreadable);
        gate->problem_ns = 0; /* each loss is logged */
        gate_note_problem(gate, &error);
    }
    VEC_PUSH(&intake->accepted, accepted);
    gate->record.received = parcel->last;
    return true;
}

/* Returns whether the stream may let the parcel go. It is kept while there is room, since the gap
 * may be only one in the order of delivery, or the gate may never return. */
static bool take_after_gap(const struct parcel_intake *intake, struct known_gate *gate,
                           const struct parcel *parcel, uint64_t times)
{
    /* To send again what is being held back would only fill the stream. */
    bool is_held = gate_problem(gate) != NULL && gate->problem.code == ERROR_CONFLICT;
    bool has_items = parcel->last > parcel->previous;
    if (times == 1 && !is_held) {
        gate->has_news = gate->has_news || gate->refused_round != parcel->round;
        gate->refused_round = parcel->round;
    }
    if (has_items && times >= LASTING_GAP_TIMES && !is_held) {
        struct error error;
        error_set(&error, ERROR_NOT_READY,
                  "the hub lacks some of what it sent, and waits for it to send that again");
        gate_note_problem(gate, &error);
    }
    return !has_items || (times >= LASTING_GAP_TIMES && intake->is_crowded);
}

/* Likewise. */
static bool take_parcel(struct parcel_intake *intake, struct known_gate *gate,
                        const struct parcel *parcel, uint64_t times)
{
    bool has_new_items = parcel->last > gate->record.received && parcel->last > parcel->previous;
    if (parcel->previous > gate->record.received ||
        (has_new_items && !slice_join(&parcel->slice, &gate->partial))) {
        return take_after_gap(intake, gate, parcel, times);
    }
    if (has_new_items && slice_is_last(&parcel->slice) && !accept_items(intake, gate, parcel)) {
        return false;
    }
    gate->record.erased = times == 1 ? parcel->erased : gate->record.erased;
    return true;
}

static void note_heard(struct known_gate *gate, const struct delivery *delivery)
{
    gate->has_news = gate->has_news || gate_is_silent(gate) || gate->status.release == NULL;
    gate->record.heard_s = fmax(gate->record.heard_s, fmin(delivery->sent_s, wall_clock_s()));
}

/* What is damaged is dropped: the gap that it leaves makes the gate send it again. */
static bool take_delivery(struct parcel_intake *intake, const struct delivery *delivery)
{
    if (!fleet_is_name(delivery->gate)) {
        journal(JOURNAL_WARNING, "fleet: a parcel's subject has no gate's name, so it is dropped");
        return true;
    }
    struct fleet_message message;
    struct error error;
    bool is_read = message_read(MESSAGE_PARCEL, natsMsg_GetData(delivery->message),
                                (size_t)natsMsg_GetDataLength(delivery->message), &message, &error);
    struct known_gate *gate = roll_find(intake->gates, delivery->gate, message.parcel.identity);
    bool may_go = false;
    if (gate == NULL) {
        journal(JOURNAL_ERROR,
                "fleet: there are too many gates, so the parcels of %s are held in the cluster",
                delivery->gate);
    } else if (is_read) {
        note_heard(gate, delivery);
        may_go = take_parcel(intake, gate, &message.parcel, delivery->times);
        if (delivery->times == 1) {
            struct gate_status old = gate->status;
            gate->status = message.parcel.status;
            message.parcel.status = old;
        }
    } else {
        may_go = error.code != ERROR_CONFLICT;
        error_locate(&error, "%s",
                     may_go ? "a parcel was dropped" : "its parcels are held in the cluster");
        gate->record.heard_s = fmax(gate->record.heard_s, fmin(delivery->sent_s, wall_clock_s()));
        gate_note_problem(gate, &error);
    }
    message_free(&message);
    return may_go;
}

/* The learner takes all decisions as one stream, so each gets its place and its counts in the
 * hub's. */
static bool place_decisions(void *context, struct error *error)
{
    (void)error;
    struct parcel_intake *intake = context;
    for (size_t i = 0; i < intake->accepted.count; i++) {
        const item_list *items = &intake->accepted.items[i].items;
        for (size_t j = 0; j < items->count; j++) {
            struct decision *decision = &items->items[j].decision;
            if (items->items[j].kind == ITEM_DECISION) {
                struct served_detector *detector =
                    served_numbered(&intake->member->server->detectors, decision->detector);
                served_place(detector, decision);
            }
        }
    }
    return true;
}

bool parcel_intake_fetch(struct parcel_intake *intake, struct error *error)
{
    if (intake->accepted.count > 0) {
        return true;
    }
    deliveries fetched = {0};
    bool good = streams_fetch(&intake->member->cluster, &fetched, &intake->waiting, error);
    for (size_t i = 0; i < fetched.count; i++) {
        if (take_delivery(intake, &fetched.items[i])) {
            VEC_PUSH(&intake->unacknowledged, fetched.items[i]);
        } else {
            natsMsg_Destroy(fetched.items[i].message);
        }
    }
    free(fetched.items);
    if (intake->accepted.count > 0) {
        member_on_loop(intake->member, place_decisions, intake, NULL);
    }
    return good;
}

static bool write_item(struct store *store, const struct item *item, entry_list *added,
                       struct error *error)
{
    if (item->kind == ITEM_TRAFFIC) {
        return traffic_write(
            store, item->entry.detector,
            (struct traffic){item->scored, item->alarms, item->audits, item->novel}, error);
    }
    return item->kind == ITEM_DECISION
               ? strays_add_decision(store, &item->decision, added, error) &&
                     traffic_sample(store, &item->decision, added, error)
               : strays_add_forwarded(store, item, added, error);
}

/* A gate that has yet to hear of an erasure may still send the name. */
static bool write_items(struct parcel_intake *intake, struct parcel_items *parcel,
                        const order_list *orders, struct error *error)
{
    struct writer *writer = intake->member->writer;
    for (size_t i = 0; i < parcel->items.count;) {
        bool is_gone = false;
        for (size_t j = 0; !is_gone && j < orders->count; j++) {
            if (orders->items[j].number > parcel->erased) {
                struct erasure erasure = erasure_of(orders->items[j].name, orders->items[j].seq);
                is_gone = item_scrub(&parcel->items.items[i], &erasure) == ITEM_GONE;
            }
        }
        if (is_gone) {
            item_free(&parcel->items.items[i]);
            VEC_REMOVE(&parcel->items, i);
        } else if (!write_item(writer->store, &parcel->items.items[i++], &intake->added, error)) {
            return false;
        }
    }
    writer->written_since_trim += parcel->items.count;
    return true;
}

static bool must_store(const struct known_gate *gate)
{
    return gate->record.identity != 0 &&
           (gate->record.received != gate->stored.received ||
            gate->record.erased != gate->stored.erased ||
            gate->record.heard_s > gate->stored.heard_s + HEARD_STORED_S);
}

static bool write_parcels(void *context, struct error *error)
{
    struct parcel_intake *intake = context;
    struct store *store = intake->member->writer->store;
    order_list orders = {0};
    bool good = orders_read(store, &orders, error);
    for (size_t i = 0; good && i < intake->accepted.count; i++) {
        good = write_items(intake, &intake->accepted.items[i], &orders, error);
    }
    for (size_t i = 0; good && i < intake->gates->count; i++) {
        good = !must_store(intake->gates->items[i]) ||
               gates_write(store, &intake->gates->items[i]->record, error);
    }
    orders_free(&orders);
    return good;
}

static bool commit(void *context, struct error *error)
{
    struct parcel_intake *intake = context;
    bool good = writer_transact(intake->member->writer, write_parcels, intake, error);
    if (good) {
        writer_send_entries(intake->member->writer, &intake->added);
    }
    entries_free(&intake->added);
    return good;
}

static void free_accepted(struct parcel_intake *intake)
{
    for (size_t i = 0; i < intake->accepted.count; i++) {
        items_free(&intake->accepted.items[i].items);
    }
    intake->accepted.count = 0;
}

bool parcel_intake_commit(struct parcel_intake *intake, struct error *error)
{
    bool has_work = intake->accepted.count > 0;
    for (size_t i = 0; i < intake->gates->count; i++) {
        has_work = has_work || must_store(intake->gates->items[i]);
    }
    if (has_work && !member_on_writer(intake->member, commit, intake, error)) {
        return FAIL_AT(error, "the gates' parcels are held in the cluster");
    }
    for (size_t i = 0; has_work && i < intake->gates->count; i++) {
        struct known_gate *gate = intake->gates->items[i];
        if (must_store(gate)) {
            gate->has_news = true;
            gate->stored = gate->record;
            gate->stored.name = NULL;
        }
    }
    free_accepted(intake);
    for (size_t i = 0; i < intake->unacknowledged.count; i++) {
        natsMsg_Ack(intake->unacknowledged.items[i].message,
                    NULL); /* one that is lost only brings a repeat */
    }
    parcel_intake_drop_deliveries(intake);
    return true;
}

void parcel_intake_drop_deliveries(struct parcel_intake *intake)
{
    for (size_t i = 0; i < intake->unacknowledged.count; i++) {
        natsMsg_Destroy(intake->unacknowledged.items[i].message);
    }
    intake->unacknowledged.count = 0;
}

void parcel_intake_free(struct parcel_intake *intake)
{
    free_accepted(intake);
    free(intake->accepted.items);
    free(intake->unacknowledged.items);
    fields_free(&intake->detectors);
}
