#include "cli/offline/inspection.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cli/offline/metrics.h"
#include "storage/queue.h"

static void write_mark(FILE *file, const struct decision *row, size_t number)
{
    enum queue_why why = queue_why(row);
    fputs(number == 1 ? "p,novelty,why\n" : "", file);
    fprintf(file, "%.17g,", row->p);
    if (!isnan(row->novelty)) {
        fprintf(file, "%g", row->novelty);
    }
    fprintf(file, ",%s\n", why != WHY_KINDS ? QUEUE_WHY_NAMES[why] : "");
}

/* A row with no id is drawn for the audit by its number. */
void inspection_mark(struct inspection *inspection, struct decision *row,
                     const struct observation *observation, struct detector *detector)
{
    char number[24];
    snprintf(number, sizeof number, "%" PRIu64, observation->position);
    decision_keep(row, observation);
    char *id = row->id;
    row->id = id != NULL ? id : number;
    struct learner_status status = learner_status(detector->learner);
    row->threshold = status.threshold;
    inspection->rules.samples_traffic = status.wants_traffic;
    decision_mark(row, observation, &detector->world, &inspection->marking, inspection->rules);
    row->id = id;
    row->selection.own_alarms = inspection->marking.counts.alarms - row->selection.alarms;
    row->selection.own_others = inspection->marking.counts.others - row->selection.others;
    if (row->is_sampled) {
        learner_note_traffic(detector->learner, id, &row->body, &row->features);
    }
    VEC_PUSH(&inspection->rows, (struct inspected){row->novelty, .kind = row->selection.kind});
    if (inspection->marks != NULL) {
        write_mark(inspection->marks, row, inspection->rows.count);
    }
}

bool inspection_reveal(struct inspection *inspection, const struct entry *entry)
{
    struct arena arena = {0};
    struct observation observation;
    if (observation_decode(&entry->body, &entry->features, &arena, &observation) &&
        observation.position - 1 < inspection->rows.count) {
        inspection->rows.items[observation.position - 1].label = entry->label;
    }
    arena_free(&arena);
    return entry->selection.kind != SELECTION_QUIET;
}

struct yield {
    size_t rows, anomalies, caught;
    size_t marked[SELECTION_NOVEL + 1];
};

static struct yield yield_from(const struct inspection *inspection, size_t first)
{
    struct yield yield = {.rows = inspection->rows.count - first};
    for (size_t i = first; i < inspection->rows.count; i++) {
        const struct inspected *row = &inspection->rows.items[i];
        yield.marked[row->kind]++;
        yield.anomalies += row->label == LABEL_ANOMALY;
        yield.caught += row->label == LABEL_ANOMALY && row->kind != SELECTION_QUIET;
    }
    return yield;
}

static double novelty_auc(const struct inspection *inspection)
{
    struct outcome *outcomes = mem_alloc(inspection->rows.count, sizeof *outcomes);
    size_t count = 0;
    for (size_t i = 0; i < inspection->rows.count; i++) {
        const struct inspected *row = &inspection->rows.items[i];
        if (row->label != LABEL_NONE && !isnan(row->novelty)) {
            outcomes[count++] = (struct outcome){row->novelty, row->label == LABEL_ANOMALY};
        }
    }
    double auc = metrics_measure(outcomes, count).auc;
    free(outcomes);
    return auc;
}

static void write_yield(struct json *json, const char *key, struct yield yield)
{
    json_begin_object(json, key);
    json_whole(json, "rows", yield.rows);
    json_whole(json, "inspected", yield.rows - yield.marked[SELECTION_QUIET]);
    json_whole(json, "alarms", yield.marked[SELECTION_ALARM]);
    json_whole(json, "audits", yield.marked[SELECTION_AUDIT]);
    json_whole(json, "novel", yield.marked[SELECTION_NOVEL]);
    json_whole(json, "anomalies", yield.anomalies);
    json_whole(json, "caught", yield.caught);
    json_end_object(json);
}

void inspection_to_json(struct json *json, const struct inspection *inspection)
{
    json_begin_object(json, "inspection");
    json_number(json, "novelty_auc", novelty_auc(inspection));
    write_yield(json, "all", yield_from(inspection, 0));
    write_yield(json, "second_half", yield_from(inspection, inspection->rows.count / 2));
    json_end_object(json);
}

static void print_yield(const char *name, struct yield yield)
{
    size_t inspected = yield.rows - yield.marked[SELECTION_QUIET];
    printf(
        "%% %-18s %.1f%% (%zu alarms, %zu audits, %zu novel), which caught %zu of %zu anomalies\n",
        name, 100 * (double)inspected / fmax(1, (double)yield.rows), yield.marked[SELECTION_ALARM],
        yield.marked[SELECTION_AUDIT], yield.marked[SELECTION_NOVEL], yield.caught,
        yield.anomalies);
}

void inspection_print(const struct inspection *inspection)
{
    double auc = novelty_auc(inspection);
    print_yield("inspected", yield_from(inspection, 0));
    print_yield("in the second half", yield_from(inspection, inspection->rows.count / 2));
    if (!isnan(auc)) {
        printf("%% %-18s %.4f\n", "novelty's ROC AUC", auc);
    }
}
