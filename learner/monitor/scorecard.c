#include "learner/monitor/scorecard.h"

static const double BIN_TOPS[CALIBRATION_BINS - 1] = {0.01, 0.03, 0.07, 0.15, 0.25, 0.4,
                                                      0.6,  0.75, 0.85, 0.93, 0.97};

static size_t first_learned(const struct scorecard *card, const struct evaluator *program)
{
    return program->clauses.count - card->bodies.count;
}

/* False if the program does not have the card's bodies. */
static bool lay_out(struct scorecard *card, const struct evaluator *program)
{
    if (card->bodies.count > program->clauses.count) {
        return false;
    }
    for (size_t i = 0; i < card->bodies.count; i++) {
        const struct evaluated_clause *learned =
            &program->clauses.items[first_learned(card, program) + i];
        if (learned->clause->table.columns != card->bodies.items[i].count) {
            return false;
        }
        for (size_t row = 0; row < learned->clause->table.rows; row++) {
            VEC_PUSH(&card->rows, (struct row_record){.shift = learned->shifts[row]});
        }
    }
    return true;
}

void scorecard_begin(struct scorecard *card, const struct evaluator *program,
                     const struct model *model)
{
    scorecard_free(card);
    for (size_t i = 0; i < model->clauses.count; i++) {
        VEC_PUSH(&card->bodies, model->clauses.items[i].body);
    }
    lay_out(card, program);
}

void scorecard_recount(struct scorecard *card, const struct evaluator *program)
{
    card->rows.count = 0;
    lay_out(card, program);
}

double scorecard_match(struct scorecard *card, const struct evaluator *program,
                       const struct window *window, enum label label, double *by_labels)
{
    size_t first = first_learned(card, program);
    arena_reset(&card->scratch);
    struct blp_term *values = arena_alloc(&card->scratch, program->features.count, sizeof *values);
    size_t *matched = arena_alloc(&card->scratch, program->clauses.count, sizeof *matched);
    for (size_t i = 0; i < card->bodies.count; i++) {
        const struct body *body = &card->bodies.items[i];
        for (size_t j = 0; j < body->count; j++) {
            values[program->clauses.items[first + i].features[j]] =
                window->columns.items[body->columns[j]].reading;
        }
    }
    double p = evaluator_score(program, values, matched);
    struct row_record *rows = card->rows.items;
    for (size_t i = first; i < program->clauses.count; i++) {
        if (matched[i] != BLP_NO_ROW) {
            const struct body *body = &card->bodies.items[i - first];
            const struct feature *lead =
                body->count > 0 ? window->columns.items[body->columns[0]].feature : NULL;
            *by_labels += lead != NULL && feature_is_latest(lead) ? rows[matched[i]].shift : 0;
            rows[matched[i]].examples += label != LABEL_NONE;
            rows[matched[i]].anomalies += label == LABEL_ANOMALY;
        }
        rows += program->clauses.items[i].clause->table.rows;
    }
    return p;
}

void scorecard_calibrate(struct scorecard *card, double p, bool anomaly)
{
    size_t bin = 0;
    while (bin < COUNT_OF(BIN_TOPS) && p > BIN_TOPS[bin]) {
        bin++;
    }
    card->calibration[bin].examples++;
    card->calibration[bin].anomalies += anomaly;
    card->calibration[bin].summed_scores += p;
}

void scorecard_free(struct scorecard *card)
{
    free(card->bodies.items);
    free(card->rows.items);
    arena_free(&card->scratch);
    *card = (struct scorecard){0};
}

void scorecard_archive(struct archive *archive, struct scorecard *card,
                       const struct evaluator *program, const struct window *window)
{

    bodies_archive(archive, &card->bodies, window);
    if (archive_loading(archive)) {
        archive_require(archive, lay_out(card, program));
    }
    for (size_t i = 0; i < card->rows.count; i++) {
        archive_u64(archive, &card->rows.items[i].examples);
        archive_u64(archive, &card->rows.items[i].anomalies);
    }
    archive_double(archive, &card->losses[0]);
    archive_double(archive, &card->losses[1]);
    archive_double(archive, &card->load.examples);
    archive_double(archive, &card->load.alarms);
    archive_double(archive, &card->load.caught);
    for (size_t bin = 0; bin < CALIBRATION_BINS; bin++) {
        archive_u64(archive, &card->calibration[bin].examples);
        archive_u64(archive, &card->calibration[bin].anomalies);
        archive_double(archive, &card->calibration[bin].summed_scores);
    }
}
