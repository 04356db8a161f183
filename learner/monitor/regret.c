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

static struct regret_figure measure(const struct regret *regret, const struct frozen *model,
                                    const struct learner *learner, uint64_t now)
{
    struct arena arena = {0};
    double sum = 0;
    double square = 0;
    double count = (double)regret->sample.count;
    for (size_t i = 0; i < regret->sample.count; i++) {
        const struct remembered *kept = &regret->sample.items[i];
        struct situation situation;
        bool decoded = situation_decode(kept->body.data, kept->body.length, &arena, &situation);
        situation.id = kept->id;
        double p = decoded ? frozen_score(model, learner, &situation) : NAN;
        double excess = isnan(p) ? 0 : kept->loss - log_loss(p, kept->anomaly);
        sum += excess;
        square += excess * excess;
        arena_reset(&arena);
    }
    arena_free(&arena);
    double unsampled = fmax(0, 1 - count / (double)now);
    return (struct regret_figure){now, model->number, sum / count,
                                  sqrt(fmax(0, square - sum * sum / count) * unsampled) / count};
}

void regret_challenge(struct regret *regret, const struct learner *learner, uint64_t now)
{
    if (regret->sample.count < FEWEST_EXAMPLES || now - regret->figure.examples < now / 8) {
        return;
    }
    struct frozen *newest = frozen_now(learner);
    struct regret_figure challenge = measure(regret, newest, learner, now);
    regret->figure = regret->best != NULL ? measure(regret, regret->best, learner, now) : challenge;
    if (challenge.per_example >= regret->figure.per_example) {
        frozen_release(regret->best);
        regret->best = newest;
        regret->figure = challenge;
    } else {
        frozen_release(newest);
    }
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
