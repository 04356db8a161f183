#include "learner/monitor/scorecard.h"

static const double BIN_TOPS[CALIBRATION_BINS - 1] = {0.01, 0.03, 0.07, 0.15, 0.25, 0.4,
                                                      0.6,  0.75, 0.85, 0.93, 0.97};

static const struct blp_clause *first_learned(const struct scorecard *card,
                                              const struct blp_program *program)
{
    return program->clauses.items + program->clauses.count - card->bodies.count;
}

/* False if the program does not have the card's bodies. */
static bool lay_out(struct scorecard *card, const struct blp_program *program)
{
    if (card->bodies.count == 0 || card->bodies.count >= program->clauses.count) {
        return card->bodies.count == 0;
    }
    const struct blp_clause *clauses = first_learned(card, program);
    const struct blp_table *base = &clauses[-1].table;
    card->base_log_odds = base->rows > 0 ? blp_logit(blp_table_row(base, 0)[1]) : 0;
    for (size_t i = 0; i < card->bodies.count; i++) {
        const struct blp_table *table = &clauses[i].table;
        if (table->columns != card->bodies.items[i].count) {
            return false;
        }
        for (size_t row = 0; row < table->rows; row++) {
            VEC_PUSH(&card->rows,
                     (struct row_record){.shift = blp_logit(blp_table_row(table, row)[1]) -
                                                  card->base_log_odds});
        }
    }
    return true;
}

void scorecard_begin(struct scorecard *card, const struct blp_program *program,
                     const struct model *model)
{
    scorecard_free(card);
    for (size_t i = 0; i < model->clauses.count; i++) {
        VEC_PUSH(&card->bodies, model->clauses.items[i].body);
    }
    lay_out(card, program);
}

void scorecard_recount(struct scorecard *card, const struct blp_program *program)
{
    card->rows.count = 0;
    lay_out(card, program);
}

double scorecard_match(struct scorecard *card, const struct blp_program *program,
                       const struct window *window, enum label label)
{
    const struct blp_clause *clauses = first_learned(card, program);
    struct row_record *rows = card->rows.items;
    struct blp_term values[BLP_MAX_COLUMNS];
    double log_odds = card->base_log_odds;
    for (size_t i = 0; i < card->bodies.count; i++) {
        const struct body *body = &card->bodies.items[i];
        for (size_t j = 0; j < body->count; j++) {
            values[j] = window->columns.items[body->columns[j]].reading.value;
        }
        size_t row = blp_table_match(&clauses[i].table, values);
        if (row != BLP_NO_ROW) {
            log_odds += rows[row].shift;
            rows[row].examples += label != LABEL_NONE;
            rows[row].anomalies += label == LABEL_ANOMALY;
        }
        rows += clauses[i].table.rows;
    }
    return blp_sigmoid(log_odds);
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
    *card = (struct scorecard){0};
}

void scorecard_archive(struct archive *archive, struct scorecard *card,
                       const struct blp_program *program, const struct window *window)
{
    if (program == NULL) {
        return;
    }
    bodies_archive(archive, &card->bodies, window);
    if (archive_loading(archive)) {
        archive_require(archive, lay_out(card, program));
    }
    for (size_t i = 0; i < card->rows.count; i++) {
        archive_u64(archive, &card->rows.items[i].examples);
        archive_u64(archive, &card->rows.items[i].anomalies);
    }
    archive_double(archive, &card->load.examples);
    archive_double(archive, &card->load.alarms);
    archive_double(archive, &card->load.caught);
    for (size_t bin = 0; bin < CALIBRATION_BINS; bin++) {
        archive_u64(archive, &card->calibration[bin].examples);
        archive_u64(archive, &card->calibration[bin].anomalies);
        archive_double(archive, &card->calibration[bin].summed_scores);
    }
}
