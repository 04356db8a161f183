#include "cli/offline/foresight.h"

#include <math.h>
#include <stdlib.h>

enum { FEWEST_JUDGED = 100 };

void foresight_score(struct foresight *foresight, const struct detector *detector,
                     struct observation observation)
{
    if (foresight->scores.count >= foresight->next) {
        struct learner_status status = learner_status(detector->learner);
        frozen_release(foresight->scoring);
        foresight->scoring = foresight->waiting;
        foresight->scoring_rate = foresight->waiting_rate;
        foresight->waiting = frozen_new(0, learner_program(detector->learner));
        foresight->waiting_rate = ((double)status.anomalies + 0.5) / ((double)status.examples + 1);
        foresight->next += foresight->next / 2 + 1;
    }
    arena_reset(&foresight->scratch);
    observation.hides_labels = true;
    double p = foresight->scoring != NULL
                   ? frozen_score(foresight->scoring, &observation, &detector->world,
                                  learner_settings(detector->learner)->limits, &foresight->scratch)
                   : NAN;
    VEC_PUSH(&foresight->scores,
             (struct foreseen){isnan(p) ? 0.5 : p,
                               foresight->scoring != NULL ? foresight->scoring_rate : 0.5});
}

struct outlook foresight_measure(const struct foresight *foresight, const struct outcome *live)
{
    struct outlook outlook = {.examples = foresight->scores.count * 2 / 5};
    size_t first = foresight->scores.count - outlook.examples;
    struct outcome *outcomes = mem_alloc(outlook.examples, sizeof *outcomes);
    struct metrics *const results[] = {&outlook.live, &outlook.frozen, &outlook.base_rate};
    for (size_t kind = 0; kind < COUNT_OF(results); kind++) {
        for (size_t i = 0; i < outlook.examples; i++) {
            const struct foreseen *own = &foresight->scores.items[first + i];
            outcomes[i] =
                (struct outcome){(double[]){live[first + i].score, own->p, own->base_rate}[kind],
                                 live[first + i].anomaly};
        }
        *results[kind] = metrics_measure(outcomes, outlook.examples);
    }
    free(outcomes);
    return outlook;
}

bool outlook_is_hollow(const struct outlook *outlook)
{
    double base = outlook->base_rate.log_loss;
    return outlook->examples >= FEWEST_JUDGED && outlook->live.log_loss < base / 2 &&
           outlook->frozen.log_loss > 0.9 * base;
}

void foresight_free(struct foresight *foresight)
{
    frozen_release(foresight->waiting);
    frozen_release(foresight->scoring);
    free(foresight->scores.items);
    arena_free(&foresight->scratch);
}
