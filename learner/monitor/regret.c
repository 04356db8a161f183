#include "learner/monitor/regret.h"

enum { SAMPLE_SIZE = 400, FEWEST_EXAMPLES = 200 };

static double log_loss(double p, bool anomaly)
{
    return -log(fmax(anomaly ? p : 1 - p, 1e-6));
}

void regret_observe(struct regret *regret, const struct situation *situation, double p,
                    uint64_t now)
{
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
}

/* Sums of the learner's loss less the model's, over the sample. */
struct contender {
    struct frozen *model;
    double sum, square;
};

static void measure(const struct regret *regret, const struct learner *learner,
                    struct contender *contenders, size_t count)
{
    struct arena arena = {0};
    for (size_t i = 0; i < regret->sample.count; i++) {
        const struct remembered *kept = &regret->sample.items[i];
        struct situation situation;
        bool decoded = situation_decode(kept->body.data, kept->body.length, &arena, &situation);
        situation.id = kept->id;
        for (struct contender *one = contenders; decoded && one < contenders + count; one++) {
            double p = frozen_score(one->model, learner, &situation);
            double excess = isnan(p) ? 0 : kept->loss - log_loss(p, kept->anomaly);
            one->sum += excess;
            one->square += excess * excess;
        }
        arena_reset(&arena);
    }
    arena_free(&arena);
}

void regret_challenge(struct regret *regret, const struct learner *learner, uint64_t now)
{
    if (regret->sample.count < FEWEST_EXAMPLES || now - regret->figure.examples < now / 4) {
        return;
    }
    struct contender both[] = {{.model = frozen_now(learner)}, {.model = regret->best}};
    measure(regret, learner, both, regret->best != NULL ? 2 : 1);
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

void regret_remove(struct regret *regret, size_t at)
{
    free(regret->sample.items[at].id);
    buffer_free(&regret->sample.items[at].body);
    VEC_REMOVE(&regret->sample, at);
}

void regret_free(struct regret *regret)
{
    while (regret->sample.count > 0) {
        regret_remove(regret, regret->sample.count - 1);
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
        kept->body.length = archive_count(archive, kept->body.length);
        kept->body.data =
            mem_reserve(kept->body.data, &kept->body.capacity, kept->body.length + 1, 1);
        archive_array(archive, kept->body.data, kept->body.length, 1);
    }
    archive_u64(archive, &regret->random.state);
    frozen_archive(archive, &regret->best);
    archive_u64(archive, &regret->figure.examples);
    archive_u64(archive, &regret->figure.model);
    archive_double(archive, &regret->figure.per_example);
    archive_double(archive, &regret->figure.standard_error);
}
