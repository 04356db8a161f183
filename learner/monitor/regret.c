#include "learner/monitor/regret.h"

enum { SAMPLE_SIZE = 400, FEWEST_EXAMPLES = 200 };

static double log_loss(double p, bool anomaly)
{
    return -log(fmax(anomaly ? p : 1 - p, 1e-6));
}

void regret_observe(struct regret *regret, const struct observation *observation, double p,
                    uint64_t now)
{
    const struct situation *situation = &observation->situation;
    size_t at = regret->sample.count < SAMPLE_SIZE ? regret->sample.count
                                                   : random_below(&regret->random, now);
    if (at >= SAMPLE_SIZE) {
        return;
    }
    if (at == regret->sample.count) {
        VEC_PUSH(&regret->sample, (struct remembered){0});
    }
    struct remembered *kept = &regret->sample.items[at];
    free(kept->id);
    kept->id = situation->id != NULL ? mem_text(situation->id) : NULL;
    kept->anomaly = situation->label == LABEL_ANOMALY;
    kept->loss = log_loss(p, kept->anomaly);
    buffer_truncate(&kept->body, 0);
    situation_encode(situation, &kept->body);
    buffer_truncate(&kept->features, 0);
    observation_encode(observation, &kept->features);
}

static bool recall(const struct remembered *kept, struct arena *arena,
                   struct observation *observation)
{
    bool sound = observation_decode(&kept->body, &kept->features, arena, observation);
    observation->situation.id = kept->id;
    return sound;
}

/* Sums of the learner's loss less the model's, over the sample. */
struct contender {
    struct frozen *model;
    double sum, square;
};

static void measure(const struct regret *regret, const struct world *world,
                    struct blp_limits limits, struct contender *contenders, size_t count)
{
    struct arena arena = {0};
    for (size_t i = 0; i < regret->sample.count; i++) {
        const struct remembered *kept = &regret->sample.items[i];
        struct observation observation;
        bool decoded = recall(kept, &arena, &observation);
        for (size_t j = 0; decoded && j < count; j++) {
            struct contender *one = &contenders[j];
            double p = frozen_score(one->model, &observation, world, limits, &arena);
            double excess = isnan(p) ? 0 : kept->loss - log_loss(p, kept->anomaly);
            one->sum += excess;
            one->square += excess * excess;
        }
        arena_reset(&arena);
    }
    arena_free(&arena);
}

bool regret_is_due(const struct regret *regret, uint64_t now)
{
    return regret->sample.count >= FEWEST_EXAMPLES && now - regret->figure.examples >= now / 4;
}

void regret_challenge(struct regret *regret, struct frozen *challenger, const struct world *world,
                      struct blp_limits limits, uint64_t now)
{
    struct contender both[] = {{.model = challenger}, {.model = regret->best}};
    measure(regret, world, limits, both, regret->best != NULL ? 2 : 1);
    bool holds = regret->best != NULL && both[1].sum > both[0].sum;
    struct contender winner = both[holds];
    frozen_release(both[!holds].model);
    regret->best = winner.model;

    double count = (double)regret->sample.count;
    double spread = fmax(0, winner.square - winner.sum * winner.sum / count);
    double unsampled = fmax(0, 1 - count / (double)now);
    regret->figure = (struct regret_figure){now, winner.model->number, winner.sum / count,
                                            sqrt(spread * unsampled) / count};
}

static void drop(struct regret *regret, size_t at)
{
    free(regret->sample.items[at].id);
    buffer_free(&regret->sample.items[at].body);
    buffer_free(&regret->sample.items[at].features);
    VEC_REMOVE(&regret->sample, at);
}

bool regret_forget(struct regret *regret, const struct erasure *erasure, struct error *error)
{
    struct arena arena = {0};
    for (size_t i = regret->sample.count; i-- > 0;) {
        struct remembered *kept = &regret->sample.items[i];
        struct observation observation;
        if (!recall(kept, &arena, &observation) ||
            erasure_scrub_situation(erasure, &observation.situation, &arena) ||
            observation_scrub(&kept->features, erasure)) {
            drop(regret, i);
        }
        arena_reset(&arena);
    }
    arena_free(&arena);
    return frozen_forget(&regret->best, erasure, error);
}

void regret_free(struct regret *regret)
{
    while (regret->sample.count > 0) {
        drop(regret, regret->sample.count - 1);
    }
    free(regret->sample.items);
    frozen_release(regret->best);
}

void regret_archive(struct archive *archive, struct regret *regret)
{
    ARCHIVE_VEC(archive, &regret->sample);
    for (size_t i = 0; i < regret->sample.count; i++) {
        struct remembered *kept = &regret->sample.items[i];
        archive_owned_text(archive, &kept->id);
        archive_bool(archive, &kept->anomaly);
        archive_double(archive, &kept->loss);
        archive_buffer(archive, &kept->body);
        archive_buffer(archive, &kept->features);
    }
    archive_u64(archive, &regret->random.state);
    frozen_archive(archive, &regret->best);
    archive_u64(archive, &regret->figure.examples);
    archive_u64(archive, &regret->figure.model);
    archive_double(archive, &regret->figure.per_example);
    archive_double(archive, &regret->figure.standard_error);
}
