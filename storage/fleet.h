/* What a database knows of its fleet: at a hub, the gates and the erasures that are on their way to
 * them; at a gate, the hub's state. What writes needs a transaction. */
#ifndef STORAGE_FLEET_H
#define STORAGE_FLEET_H

#include "fleet/message.h"
#include "storage/store.h"

/* Random, and the same for the database's whole life. */
bool fleet_identity(struct store *store, uint64_t *identity, struct error *error);

struct gate_record {
    char *name;
    uint64_t identity;         /* a gate that gets a new database starts a new record */
    uint64_t received, erased; /* its last item that is stored here, and its last order */
    double heard_s;
};

typedef VEC(struct gate_record) gate_records;

/* The caller frees their names and `items`. */
bool gates_read(struct store *store, gate_records *gates, struct error *error);
bool gates_write(struct store *store, const struct gate_record *gate, struct error *error);

/* Keeps an erased name until every gate has erased it. */
bool orders_add(struct store *store, const char *name, uint64_t seq, struct error *error);

/* Oldest first. */
bool orders_read(struct store *store, order_list *orders, struct error *error);

/* Those up to that number. erase_remnants then has work to do. */
bool orders_remove(struct store *store, uint64_t number, struct error *error);

/* At a gate, in the transaction that carries the order out. */
bool orders_note_done(struct store *store, uint64_t number, struct error *error);

bool parts_write(struct store *store, const char *detector, size_t part, const struct buffer *bytes,
                 struct error *error);

/* Takes in those of this release's version. One that is damaged is left out. */
bool parts_read(struct store *store, const char *detector, struct edition *edition,
                struct error *error);

/* Deletes those of all other detectors. */
bool parts_keep_only(struct store *store, const field_list *detectors, struct error *error);

#endif
