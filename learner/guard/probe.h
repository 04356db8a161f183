/* The guard for fields of entities, whose sample is the entities and not the rows.
 *
 * A probe records which entity had which value, and the label. At each look it plays the shuffle
 * bet twice, from scratch: among entities, one value each, and within each entity over time. Links,
 * counts and presence stay fixed in both. docs/guard.md has the argument. */
#ifndef LEARNER_GUARD_PROBE_H
#define LEARNER_GUARD_PROBE_H

#include "base/archive.h"
#include "blp/logic/prove.h"
#include "features/background.h"
#include "situation/erasure.h"

struct sighting {
    uint64_t unit;
    double number; /* or a category's hash */
    bool is_number;
    bool anomaly;
};

struct probe {
    char *text;
    struct blp_program *program;
    const char *field; /* the plain field that it watches beside a linked entity, or NULL */
    VEC(struct sighting) sightings; /* the latest, oldest first */
    uint64_t looks;
    bool cleared;
};

/* Zero-initialise. */
typedef VEC(struct probe) probes;

/* NULL if there is none. */
struct probe *probes_find(const probes *list, const char *text);
void probes_add(probes *list, const char *text, const struct background *background);
/* A plain field beside a linked entity may really be that entity's, as in a joined table. */
void probes_add_beside(probes *list, const char *field, struct blp_term link,
                       const struct background *background);

/* For a new background. Those that do not parse beside it go. */
void probes_recompile(probes *list, const struct background *background);

void probes_free(probes *list);
/* Drops the probes that have the name, and the sightings that are of it or have it for a value. */
void probes_forget(probes *list, const struct erasure *erasure);

/* `now` tells apart the situations, and the entities that have no name outside them. */
void probe_observe(struct probe *probe, struct blp_prover *prover, const struct blp_atom *head,
                   bool anomaly, uint64_t now);
/* The logarithm of a factor whose mean is at most 1 if the field is redundant. */
double probe_bet(const struct probe *probe, uint64_t seed);
/* Whether entities have recurred, and none has ever changed its value. */
bool probe_is_fixed_per_entity(const struct probe *probe);

void probes_archive(struct archive *archive, probes *list, const struct background *background);

#endif
