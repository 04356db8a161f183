#include "daemon/fleet/hub/roll.h"

#include "daemon/system/clock.h"
#include "daemon/system/journal.h"

enum { MOST_GATES = 1024, SILENT_S = 10 };

/* Long enough for the cluster to deliver again a parcel that is held back. */
enum { PROBLEM_MS = 12000 };

static struct known_gate *add(roll *gates, struct gate_record record)
{
    struct known_gate *gate = mem_alloc(1, sizeof *gate);
    gate->record = gate->stored = record;
    gate->stored.name = NULL;
    VEC_PUSH(gates, gate);
    return gate;
}

bool roll_open(roll *gates, struct store *store, struct error *error)
{
    gate_records records = {0};
    bool good = gates_read(store, &records, error);
    for (size_t i = 0; i < records.count; i++) {
        add(gates, records.items[i]);
    }
    free(records.items);
    return good;
}

static struct known_gate *last_heard(const roll *gates, const char *name, uint64_t identity)
{
    struct known_gate *found = NULL;
    for (size_t i = 0; i < gates->count; i++) {
        struct known_gate *gate = gates->items[i];
        if ((identity == 0 || gate->record.identity == identity) &&
            strcmp(gate->record.name, name) == 0 &&
            (found == NULL || gate->record.heard_s > found->record.heard_s)) {
            found = gate;
        }
    }
    return found;
}

struct known_gate *roll_find(roll *gates, const char *name, uint64_t identity)
{
    struct known_gate *gate = last_heard(gates, name, identity);
    if (gate == NULL && gates->count < MOST_GATES) {
        journal(JOURNAL_NOTICE, "fleet: the gate %s has joined%s", name,
                last_heard(gates, name, 0) != NULL ? ", with another database" : "");
        gate = add(gates, (struct gate_record){mem_text(name), .identity = identity});
    }
    return gate;
}

bool gate_is_silent(const struct known_gate *gate)
{
    return wall_clock_s() - gate->record.heard_s > SILENT_S;
}

bool roll_counts(const roll *gates, const struct known_gate *gate)
{
    return !(gate->is_retired && gate_is_silent(gate)) &&
           last_heard(gates, gate->record.name, 0) == gate;
}

void gate_note_problem(struct known_gate *gate, const struct error *problem)
{
    if (gate_problem(gate) == NULL || gate->problem.code != problem->code) {
        journal(JOURNAL_ERROR, "fleet: the gate %s: %s", gate->record.name, problem->message);
        gate->has_news = true;
    }
    gate->problem = *problem;
    gate->problem_ns = uv_hrtime();
}

const char *gate_problem(const struct known_gate *gate)
{
    return gate->problem_ns != 0 && milliseconds_since(gate->problem_ns) < PROBLEM_MS
               ? gate->problem.message
               : NULL;
}

void roll_free(roll *gates)
{
    for (size_t i = 0; i < gates->count; i++) {
        free(gates->items[i]->record.name);
        gate_status_free(&gates->items[i]->status);
        buffer_free(&gates->items[i]->partial);
        free(gates->items[i]);
    }
    free(gates->items);
}
