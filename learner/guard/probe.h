/*
 * The guard for fields behind links, whose sample is the entities and not the rows. A probe records
 * which entity had which value, and the label. Links, counts and presence stay fixed in its bets.
 */
#ifndef LEARNER_GUARD_PROBE_H
#define LEARNER_GUARD_PROBE_H

#include "base/archive.h"
#include "blp/logic/prove.h"
#include "features/background.h"
#include "learner/guard/proof.h"
#include "situation/erasure.h"

struct sighting {
    uint64_t unit;
    uint64_t example;
    double number; /* or a category's hash */
    bool is_number;
    bool anomaly;
};

struct probe {
    char *text;
    struct blp_program *program;

    bool idle;                      /* every feature that it guards has been cleared */
    VEC(struct sighting) sightings; /* the latest, oldest first */
};

/* Zero-initialise. */
typedef VEC(struct probe) probes;

/* NULL if there is none. */
struct probe *probes_find(const probes *list, const char *text);
void probes_add(probes *list, const char *text, const struct background *background);

/* For a new background. Those that do not parse beside it go. */
void probes_recompile(probes *list, const struct background *background);

void probes_free(probes *list);
/* Drops the probes that have the name, and the sightings that are of it or have it for a value. */
void probes_forget(probes *list, const struct erasure *erasure);

/* `now` tells apart the situations, and the entities that have no name outside them. */
void probe_observe(struct probe *probe, struct blp_prover *prover, const struct blp_atom *head,
                   bool anomaly, uint64_t now);

/* On the sightings from example `since` on. */
struct proof probe_prove(const struct probe *whole, uint64_t since, double bar);

void probes_archive(struct archive *archive, probes *list, const struct background *background);

#endif
