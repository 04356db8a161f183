#include "learner/guard/probe.h"

#include <stdio.h>

#include "base/hash.h"
#include "blp/print.h"
#include "learner/fit/evidence.h"
#include "learner/guard/bet.h"
#include "situation/view.h"

enum { KEPT_SIGHTINGS = WINDOW_ROWS / 4, MOST_PER_SITUATION = 256, FIRST_BATCH = 8 };

struct probe *probes_find(const probes *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i].text, text) == 0) {
            return &list->items[i];
        }
    }
    return NULL;
}

static bool compile(struct probe *probe, const struct background *background)
{
    blp_program_free(probe->program);
    probe->program = feature_compile(background, probe->text);
    if (probe->program == NULL) {
        return false;
    }
    const struct blp_clause *clause =
        &probe->program->clauses.items[probe->program->clauses.count - 1];
    const struct blp_literal *first = clause->body.literals;
    bool is_plain = clause->body.count > 0 && first->subject == BLP_OF_ATOM &&
                    first->right.kind == BLP_VARIABLE &&
                    strcmp(clause->variables[first->right.variable], "Value") == 0;
    probe->field = is_plain ? first->atom.name.text : NULL;
    return true;
}

void probes_add(probes *list, const char *text, const struct background *background)
{
    struct probe probe = {.text = (char *)text};
    if (probes_find(list, text) == NULL && compile(&probe, background)) {
        probe.text = mem_text(text);
        VEC_PUSH(list, probe);
    }
}

void probes_add_beside(probes *list, const char *field, struct blp_term link,
                       const struct background *background)
{
    struct buffer text = {0};
    blp_print_term(&text, blp_symbol(field), NULL);
    buffer_puts(&text, "(S) = Value, ");
    blp_print_term(&text, link, NULL);
    buffer_puts(&text, "(S, Unit)");
    probes_add(list, text.data, background);
    buffer_free(&text);
}

static void probes_remove(probes *list, size_t at)
{
    free(list->items[at].text);
    blp_program_free(list->items[at].program);
    free(list->items[at].sightings.items);
    VEC_REMOVE(list, at);
}

void probes_free(probes *list)
{
    while (list->count > 0) {
        probes_remove(list, list->count - 1);
    }
    free(list->items);
    *list = (probes){0};
}

void probes_recompile(probes *list, const struct background *background)
{
    for (size_t i = list->count; i-- > 0;) {
        if (!compile(&list->items[i], background)) {
            probes_remove(list, i);
        }
    }
}

static void probe_forget(struct probe *probe, struct blp_term entity)
{
    size_t kept = 0;
    for (size_t i = 0; i < probe->sightings.count; i++) {
        struct sighting seen = probe->sightings.items[i];
        probe->sightings.items[kept] = seen;
        kept +=
            seen.unit != hash_mix(entity.hash) && (seen.is_number || seen.number != entity.hash);
    }
    probe->sightings.count = kept;
}

void probes_forget(probes *list, const struct erasure *erasure)
{
    for (size_t i = list->count; i-- > 0;) {
        probe_forget(&list->items[i], erasure->entity);
        if (erasure_is_in_source(erasure, list->items[i].text)) {
            probes_remove(list, i);
        }
    }
}

struct observer {
    struct probe *probe;
    const struct blp_atom *head;
    size_t unit, value; /* variables */
    bool anomaly;
    uint64_t now;
    size_t room;
};

static bool record(void *context, struct blp_term *bindings)
{
    struct observer *observer = context;
    struct blp_term unit = bindings[observer->unit];
    struct blp_term value = bindings[observer->value];
    size_t count = observer->probe->sightings.count;
    if (count > 0 && observer->probe->sightings.items[count - 1].is_number) {
        value = blp_as_number(value);
    }
    bool local = view_is_nameless(unit) ||
                 (observer->head->arity == 1 && blp_term_equal(unit, observer->head->args[0]));
    /* The situation's own name differs between a file and a socket, so it is left out. */
    uint64_t name = local && !view_is_nameless(unit) ? 0 : unit.hash;
    VEC_PUSH(&observer->probe->sightings,
             (struct sighting){hash_mix(name + (local ? observer->now << 32 : 0)),
                               value.kind == BLP_NUMBER ? value.number : value.hash,
                               value.kind == BLP_NUMBER, observer->anomaly});
    return --observer->room > 0;
}

void probe_observe(struct probe *probe, struct blp_prover *prover, const struct blp_atom *head,
                   bool anomaly, uint64_t now)
{
    const struct blp_clause *clause =
        &probe->program->clauses.items[probe->program->clauses.count - 1];
    struct observer observer = {probe, head, .anomaly = anomaly, .now = now,
                                .room = MOST_PER_SITUATION};
    for (size_t i = 0; i < clause->variable_count; i++) {
        observer.unit = strcmp(clause->variables[i], "Unit") == 0 ? i : observer.unit;
        observer.value = strcmp(clause->variables[i], "Value") == 0 ? i : observer.value;
    }
    blp_prove_clause(prover, clause, head, record, &observer);
    if (probe->sightings.count > (size_t)2 * KEPT_SIGHTINGS) {
        struct sighting *items = probe->sightings.items;
        memmove(items, items + probe->sightings.count - KEPT_SIGHTINGS,
                KEPT_SIGHTINGS * sizeof *items);
        probe->sightings.count = KEPT_SIGHTINGS;
    }
}

struct ranked {
    uint64_t key;
    size_t at;
};

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked *first = left;
    const struct ranked *second = right;
    return first->key != second->key ? (first->key < second->key ? -1 : 1)
                                     : (first->at < second->at ? -1 : 1);
}

/* The sightings by entity, in a seeded order that knows nothing of their values. */
static struct ranked *group_by_entity(const struct probe *probe, uint64_t seed)
{
    struct ranked *order = mem_alloc(probe->sightings.count, sizeof *order);
    for (size_t i = 0; i < probe->sightings.count; i++) {
        order[i] = (struct ranked){hash_mix(probe->sightings.items[i].unit + seed), i};
    }
    mem_sort(order, probe->sightings.count, sizeof *order, compare_ranked);
    return order;
}

bool probe_is_fixed_per_entity(const struct probe *probe)
{
    struct ranked *order = group_by_entity(probe, 0);
    const struct sighting *items = probe->sightings.items;
    size_t repeats = 0;
    size_t changes = 0;
    for (size_t i = 1; i < probe->sightings.count; i++) {
        repeats += order[i].key == order[i - 1].key;
        changes += order[i].key == order[i - 1].key &&
                   items[order[i].at].number != items[order[i - 1].at].number;
    }
    free(order);
    return repeats > 0 && changes == 0;
}

/* A window of one column, in which a row is an entity or a sighting. */
struct table_of_units {
    struct window window;
    VEC(uint64_t) groups; /* by row: values are shuffled only within a run of one group */
};

static void add_row(struct table_of_units *table, struct sighting sighting, uint64_t group)
{
    char text[24];
    snprintf(text, sizeof text, "%.0f", sighting.is_number ? 0 : sighting.number);
    if (table->window.columns.count == 0) {
        window_add_column(&table->window, feature_new((struct feature_text){.field = ""}, NULL));
    }
    table->window.columns.items[0].reading.value =
        sighting.is_number ? blp_number(sighting.number) : blp_symbol(text);
    window_set_log_odds(
        window_append(&table->window, sighting.anomaly ? LABEL_ANOMALY : LABEL_NORMAL, 0), 0);
    VEC_PUSH(&table->groups, group);
}

static double bet_on_batch(struct table_of_units *table, const struct fork *fork, size_t from,
                           size_t to, double log_odds)
{
    struct bet_row *rows = mem_alloc(to - from, sizeof *rows);
    double log_factor = 0;
    for (size_t at = from, count = 0; at < to; at++) {
        rows[count++] = (struct bet_row){log_odds, fork_sum(fork, &table->window, (uint32_t)at),
                                         table->window.rows[at].label == LABEL_ANOMALY};
        if (at + 1 == to || table->groups.items[at + 1] != table->groups.items[at]) {
            log_factor += bet_settle(rows, count);
            count = 0;
        }
    }
    free(rows);
    return log_factor;
}

/* Bets on batches of growing size, each with a table fitted to the rows before it. Frees the table.
 */
static double bet_in_batches(struct table_of_units *table)
{
    struct window *window = &table->window;
    struct histogram histogram = {0};
    sample earlier = {0};
    double log_factor = 0;
    size_t count = table->groups.count;
    for (size_t from = FIRST_BATCH, to = 0; from < count; from = to) {
        to = 2 * from < count ? 2 * from : count;
        struct column *column = &window->columns.items[0];
        if (column->bins != NULL) {
            column_recut(column, from, 0);
        }
        sample_span(&earlier, window, 0, from);
        double log_odds = sample_rebase(&earlier);
        struct finding finding = evidence_search(&histogram, window, 0, &earlier, GOAL_SPLIT);
        if (finding.evidence > 0) {
            struct fork *fork = evidence_fit(&histogram, window, &finding, &earlier);
            log_factor += bet_on_batch(table, fork, from, to, log_odds);
            fork_free(fork, window);
        }
    }
    free(earlier.items);
    histogram_free(&histogram);
    free(table->groups.items);
    window_free(window);
    return log_factor;
}

double probe_bet(const struct probe *probe, uint64_t seed)
{
    const struct sighting *items = probe->sightings.items;
    size_t count = probe->sightings.count;
    double rate = 0;
    for (size_t i = 0; i < count; i++) {
        rate += items[i].anomaly / (double)count;
    }
    struct ranked *order = group_by_entity(probe, seed);
    struct table_of_units among = {0};
    struct table_of_units within = {0};
    window_init(&among.window);
    window_init(&within.window);
    for (size_t first = 0, end = 0; first < count; first = end) {
        double excess = 0;
        bool varies = false;
        for (; end < count && order[end].key == order[first].key; end++) {
            excess += items[order[end].at].anomaly - rate;
            varies = varies || items[order[end].at].number != items[order[first].at].number;
        }
        /* An entity counts as an anomaly if it met more than its share of them. Its value is drawn
         * at random, since the first of a sorted list would give away the list's length. */
        struct sighting summary =
            items[order[first + hash_mix(order[first].key) % (end - first)].at];
        summary.anomaly = excess > 0;
        add_row(&among, summary, 0);
        for (size_t i = first; varies && i < end; i++) {
            add_row(&within, items[order[i].at], order[i].key);
        }
    }
    free(order);
    /* The larger of two factors is at most their sum, which is twice their mean. */
    double first = bet_in_batches(&among);
    return fmax(first, bet_in_batches(&within)) - M_LN2;
}

void probes_archive(struct archive *archive, probes *list, const struct background *background)
{
    size_t count = archive_count(archive, list->count);
    for (size_t i = 0; i < count; i++) {
        const char *text =
            archive_text(archive, archive_loading(archive) ? NULL : list->items[i].text);
        if (archive_loading(archive) && text != NULL) {
            probes_add(list, text, background);
        }
        if (!archive_require(archive, i < list->count)) {
            return;
        }
        struct probe *probe = &list->items[i];
        archive_u64(archive, &probe->looks);
        archive_bool(archive, &probe->cleared);
        ARCHIVE_VEC(archive, &probe->sightings);
        archive_require(archive, probe->sightings.count <= (size_t)2 * KEPT_SIGHTINGS);
        for (size_t j = 0; j < probe->sightings.count; j++) {
            struct sighting *sighting = &probe->sightings.items[j];
            archive_array(archive, &sighting->unit, 1, sizeof sighting->unit);
            archive_double(archive, &sighting->number);
            archive_bool(archive, &sighting->is_number);
            archive_bool(archive, &sighting->anomaly);
        }
    }
}
