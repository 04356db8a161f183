#include "learner/guard/probe.h"

#include <stdio.h>

#include "base/hash.h"
#include "learner/guard/bet.h"
#include "learner/guard/screen.h"
#include "situation/view.h"

enum { KEPT_OBSERVATIONS = WINDOW_ROWS / 4, MOST_PER_SITUATION = 256, FIRST_BATCH = 8 };

struct probe *probes_find(const probes *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i].text, text) == 0) {
            return &list->items[i];
        }
    }
    return NULL;
}

void probes_add(probes *list, const char *text, const struct start *start)
{
    struct blp_program *program = text[0] != '\0' && probes_find(list, text) == NULL
                                      ? feature_compile(start, text, strlen(text))
                                      : NULL;
    if (program != NULL) {
        VEC_PUSH(list, (struct probe){.text = mem_text(text), .program = program});
    }
}

void probes_remove(probes *list, size_t at)
{
    free(list->items[at].text);
    blp_program_free(list->items[at].program);
    free(list->items[at].observations.items);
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

void probe_forget(struct probe *probe, struct blp_term entity)
{
    size_t kept = 0;
    for (size_t i = 0; i < probe->observations.count; i++) {
        struct observation seen = probe->observations.items[i];
        probe->observations.items[kept] = seen;
        kept +=
            seen.unit != hash_mix(entity.hash) && (seen.is_number || seen.number != entity.hash);
    }
    probe->observations.count = kept;
}

struct observer {
    struct probe *probe;
    const struct blp_atom *head;
    size_t unit, value; /* variables */
    bool anomaly;
    uint64_t now;
    size_t room;
};

static bool observe(void *context, struct blp_term *bindings)
{
    struct observer *observer = context;
    struct blp_term unit = bindings[observer->unit];
    struct blp_term value = bindings[observer->value];
    bool local = view_is_nameless(unit) ||
                 (observer->head->arity == 1 && blp_term_equal(unit, observer->head->args[0]));
    /* The situation's own name differs between a file and a socket, so it is left out. */
    uint64_t name = local && !view_is_nameless(unit) ? 0 : unit.hash;
    VEC_PUSH(&observer->probe->observations,
             (struct observation){hash_mix(name + (local ? observer->now << 32 : 0)),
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
    blp_prove_clause(prover, clause, head, observe, &observer);
    if (probe->observations.count > (size_t)2 * KEPT_OBSERVATIONS) {
        struct observation *items = probe->observations.items;
        memmove(items, items + probe->observations.count - KEPT_OBSERVATIONS,
                KEPT_OBSERVATIONS * sizeof *items);
        probe->observations.count = KEPT_OBSERVATIONS;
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

/* The observations by entity, in a seeded order that knows nothing of their values. */
static struct ranked *group_by_entity(const struct probe *probe, uint64_t seed)
{
    struct ranked *order = mem_alloc(probe->observations.count, sizeof *order);
    for (size_t i = 0; i < probe->observations.count; i++) {
        order[i] = (struct ranked){hash_mix(probe->observations.items[i].unit + seed), i};
    }
    mem_sort(order, probe->observations.count, sizeof *order, compare_ranked);
    return order;
}

bool probe_is_fixed_per_entity(const struct probe *probe)
{
    struct ranked *order = group_by_entity(probe, 0);
    const struct observation *items = probe->observations.items;
    size_t repeats = 0;
    size_t changes = 0;
    for (size_t i = 1; i < probe->observations.count; i++) {
        repeats += order[i].key == order[i - 1].key;
        changes += order[i].key == order[i - 1].key &&
                   items[order[i].at].number != items[order[i - 1].at].number;
    }
    free(order);
    return repeats > 0 && changes == 0;
}

/* A window of one column, in which a row is an entity or an observation. */
struct table_of_units {
    struct window window;
    VEC(uint64_t) groups; /* by row: values are shuffled only within a run of one group */
};

static void add_row(struct table_of_units *table, struct observation observation, uint64_t group)
{
    char text[24];
    snprintf(text, sizeof text, "%.0f", observation.is_number ? 0 : observation.number);
    struct datum field = {.key = "",
                          .value = observation.is_number ? blp_number(observation.number)
                                                         : blp_symbol(text)};
    struct situation row = {.label = observation.anomaly ? LABEL_ANOMALY : LABEL_NORMAL,
                            .data = {.kind = DATUM_OBJECT, .items = &field, .count = 1}};
    window_set_log_odds(window_append(&table->window, &row, 0, 1), 0);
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
        double log_odds = screen_rebase(&earlier);
        struct finding finding = evidence_search(&histogram, window, 0, &earlier, QUEST_TEST);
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
    const struct observation *items = probe->observations.items;
    size_t count = probe->observations.count;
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
        struct observation summary =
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

void probes_archive(struct archive *archive, probes *list, const struct start *start)
{
    size_t count = archive_count(archive, list->count);
    for (size_t i = 0; i < count; i++) {
        const char *text =
            archive_text(archive, archive_loading(archive) ? NULL : list->items[i].text);
        if (archive_loading(archive) && text != NULL) {
            probes_add(list, text, start);
        }
        if (!archive_require(archive, i < list->count)) {
            return;
        }
        struct probe *probe = &list->items[i];
        archive_u64(archive, &probe->looks);
        archive_bool(archive, &probe->cleared);
        ARCHIVE_VEC(archive, &probe->observations);
        archive_require(archive, probe->observations.count <= (size_t)2 * KEPT_OBSERVATIONS);
        for (size_t j = 0; j < probe->observations.count; j++) {
            struct observation *observation = &probe->observations.items[j];
            archive_array(archive, &observation->unit, 1, sizeof observation->unit);
            archive_double(archive, &observation->number);
            archive_bool(archive, &observation->is_number);
            archive_bool(archive, &observation->anomaly);
        }
    }
}
