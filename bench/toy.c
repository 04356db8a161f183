/* The guarded learner on the toy model: how soon x0 enters, and how often anything else does. */
#include <math.h>
#include <stdio.h>

#include "cli/offline/toy.h"
#include "config/learner.h"
#include "learner/learner.h"

enum { HISTORIES = 400, EXAMPLES = 5000 };

struct history {
    uint64_t admitted; /* examples, when x0 first entered */
    bool fooled;
    bool ends_on_x0;
    double table_error;
};

static double table_error(struct detector *detector, bool x0)
{
    struct datum field = {.key = "x0", .value = blp_boolean(x0)};
    struct situation situation = {.data = {.kind = DATUM_OBJECT, .items = &field, .count = 1}};
    return fabs(detector_score(detector, &(struct observation){.situation = situation},
                               &(struct error){0}) -
                (x0 ? 0.8 : 0.2));
}

static struct history run_history(const struct learner_settings *settings, size_t redundant,
                                  uint64_t seed)
{
    struct history history = {.admitted = UINT64_MAX};
    struct detector *detector = detector_new(settings);
    struct toy toy;
    toy_init(&toy, redundant, true, seed);
    for (uint64_t example = 1; example <= EXAMPLES; example++) {
        struct situation situation = toy_next(&toy);
        if (detector_teach(detector, &situation, example).structure) {
            struct structure_record record = learner_structure(detector->learner);
            bool has_x0 = record.fields.count > 0 && strcmp(record.fields.items[0], "x0") == 0;
            history.admitted = has_x0 && example < history.admitted ? example : history.admitted;
            history.fooled = history.fooled || record.fields.count > (size_t)has_x0;
            history.ends_on_x0 = has_x0 && record.size == 1;
            fields_free(&record.fields);
        }
    }
    history.table_error = fmax(table_error(detector, false), table_error(detector, true));
    toy_free(&toy);
    detector_free(detector);
    return history;
}

static int compare_admission(const void *left, const void *right)
{
    uint64_t first = ((const struct history *)left)->admitted;
    uint64_t second = ((const struct history *)right)->admitted;
    return (first > second) - (first < second);
}

static void report(const struct learner_settings *settings, size_t redundant)
{
    struct history histories[HISTORIES];
    int fooled = 0;
    int right = 0;
    double error = 0;
    for (size_t i = 0; i < HISTORIES; i++) {
        histories[i] = run_history(settings, redundant, i + 1);
        fooled += histories[i].fooled;
        right += histories[i].ends_on_x0;
        error += histories[i].table_error / HISTORIES;
    }
    qsort(histories, HISTORIES, sizeof *histories, compare_admission);
    printf("| %zu | %zu | %d | %d | %.3f |\n", redundant, (size_t)histories[HISTORIES / 2].admitted,
           fooled, right, error);
}

int main(void)
{
    struct config config = config_defaults();
    struct learner_settings settings = settings_for_learner(&config);
    printf(
        "%d histories of %d examples\n\n"
        "| Redundant fields | Median examples until x0 enters | Histories that admit noise "
        "| Histories that end on x0 alone | Mean error of the worse row |\n|---|---|---|---|---|\n",
        HISTORIES, EXAMPLES);
    report(&settings, 12);
    report(&settings, 200);
    return 0;
}
