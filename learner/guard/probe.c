#include "learner/guard/probe.h"

#include <stdio.h>

#include "base/hash.h"
#include "blp/print.h"
#include "learner/window/window.h"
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
    return probe->program != NULL;
}

void probes_add(probes *list, const char *text, const struct background *background)
{
    struct probe probe = {.text = (char *)text};
    if (probes_find(list, text) == NULL && compile(&probe, background)) {
        probe.text = mem_text(text);
        VEC_PUSH(list, probe);
    }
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
                               observer->now - 1,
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

/* With cells as a column would give them. */
static struct series series_of(const struct probe *probe, uint64_t *keys, uint32_t *numbers)
{
    size_t count = probe->sightings.count;
    const struct sighting *items = probe->sightings.items;
    double *values = mem_alloc(count, sizeof *values);
    size_t value_count = 0;
    double rate = 0;
    for (size_t i = 0; i < count; i++) {
        values[value_count] = items[i].number;
        value_count += items[i].is_number;
        keys[i] =
            items[i].is_number ? UINT64_MAX : (uint64_t)fmin(fmax(items[i].number, 0), UINT32_MAX);
        rate += items[i].anomaly / (double)count;
    }
    struct cuts cuts;
    cuts_choose(&cuts, values, value_count);
    free(values);
    struct series series =
        series_new(count, CELL_FIRST_CATEGORY + number_keys(keys, count, numbers));
    for (size_t i = 0; i < count; i++) {
        series.errors[i] = (float)(items[i].anomaly - rate);
        series.numbers[i] = items[i].number;
        series.cells[i] =
            (uint16_t)(items[i].is_number ? CELL_FIRST_BIN + cuts_rank(&cuts, items[i].number)
                                          : CELL_FIRST_CATEGORY + numbers[i]);
    }
    return series;
}

/* Whether the members of one situation are alike in their values, by more than chance. */
static bool members_are_alike(const struct probe *probe, const struct series *series,
                              uint64_t *keys, uint32_t *numbers)
{
    for (size_t i = 0; i < series->count; i++) {
        keys[i] = probe->sightings.items[i].example;
    }
    size_t examples = number_keys(keys, series->count, numbers);
    return examples < series->count && series_clustering(series, numbers, examples) >
                                           1 / sqrt((double)(series->count - examples));
}

/* The caller frees its sightings. */
static struct probe one_of_each_situation(const struct probe *probe)
{
    const struct sighting *items = probe->sightings.items;
    struct probe drawn = {0};
    for (size_t first = 0, end = 0; first < probe->sightings.count; first = end) {
        while (end < probe->sightings.count && items[end].example == items[first].example) {
            end++;
        }
        VEC_PUSH(&drawn.sightings,
                 items[first + hash_mix(items[first].example + 1) % (end - first)]);
    }
    return drawn;
}

/* Members that share a value, such as the parcels of one lorry, are one observation of it. */
static struct proof prove_sightings(const struct probe *probe, bool is_drawn, double bar)
{
    size_t count = probe->sightings.count;
    uint64_t *keys = mem_alloc(count, sizeof *keys);
    uint32_t *numbers = mem_alloc(count, sizeof *numbers);
    struct series series = series_of(probe, keys, numbers);
    struct proof proof;
    if (!is_drawn && members_are_alike(probe, &series, keys, numbers)) {
        struct probe drawn = one_of_each_situation(probe);
        proof = prove_sightings(&drawn, true, bar);
        free(drawn.sightings.items);
    } else {
        for (size_t i = 0; i < count; i++) {
            keys[i] = probe->sightings.items[i].unit;
        }
        size_t entities = number_keys(keys, count, numbers);
        proof = entities < count ? prove_in_threads(&series, numbers, entities, bar)
                                 : prove_in_time(&series, bar);
    }
    series_free(&series);
    free(keys);
    free(numbers);
    return proof;
}

struct proof probe_prove(const struct probe *whole, uint64_t since, double bar)
{
    struct probe recent = *whole;
    while (recent.sightings.count > 0 && recent.sightings.items->example < since) {
        recent.sightings.items++;
        recent.sightings.count--;
    }
    return recent.sightings.count > 0 ? prove_sightings(&recent, false, bar)
                                      : (struct proof){0, .need = NEED_EXAMPLES};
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

        archive_bool(archive, &probe->idle);
        ARCHIVE_VEC(archive, &probe->sightings);
        archive_require(archive, probe->sightings.count <= (size_t)2 * KEPT_SIGHTINGS);
        for (size_t j = 0; j < probe->sightings.count; j++) {
            struct sighting *sighting = &probe->sightings.items[j];
            archive_array(archive, &sighting->unit, 1, sizeof sighting->unit);
            archive_u64(archive, &sighting->example);
            archive_double(archive, &sighting->number);
            archive_bool(archive, &sighting->is_number);
            archive_bool(archive, &sighting->anomaly);
        }
    }
}
