#include "formats/files/suspects.h"

#include <math.h>

#include "base/hash.h"
#include "base/text.h"
#include "formats/files/words.h"

enum {
    ENROLLING_ROWS = 50, /* after these, only the first few anomalies bring new columns */
    MOST_COLUMNS = 1024,
    MOST_VALUES = 4096, /* remembered for a column */
    SPELLING_ROWS = 1000,
    LONGEST_SPELLING = 64,
    MOST_SPELLINGS = 16384,
    LEAST_ROWS = 30,
    LEAST_OF_A_LABEL = 10,
    ROWS_A_VALUE = 5, /* with fewer, values may each keep to one label by chance */
};

struct seen_value {
    uint64_t hash;
    enum label label;
    const char *spelling;
};

struct suspect {
    const char *name;
    bool may_be_id, may_leak;
    struct seen_values values;
    size_t present[2], texts, numbers;
    double lowest[2], highest[2]; /* by label */
    double previous;
    double magnitude; /* the power of ten at or below the first number */
    bool unordered, uneven;
};

/* Returns the earlier sighting, or NULL. */
static struct seen_value *remember(struct seen_values *seen, struct seen_value value, size_t most)
{
    struct index_cursor cursor = index_find(&seen->index, (uint32_t)value.hash);
    for (uint32_t at; index_next(&cursor, &at);) {
        if (seen->all.items[at].hash == value.hash) {
            return &seen->all.items[at];
        }
    }
    if (seen->all.count < most) {
        index_add(&seen->index, (uint32_t)value.hash, seen->all.count);
        VEC_PUSH(&seen->all, value);
    }
    return NULL;
}

static void forget(struct seen_values *seen)
{
    free(seen->all.items);
    index_free(&seen->index);
}

static void observe_text(struct suspect *suspect, const char *text, enum label label)
{
    struct seen_value *earlier =
        remember(&suspect->values,
                 (struct seen_value){hash_bytes(text, strlen(text)), .label = label}, MOST_VALUES);
    suspect->texts++;
    if (earlier != NULL) {
        earlier->label = earlier->label != LABEL_NONE ? earlier->label : label;
        suspect->may_be_id = false;
        suspect->may_leak = suspect->may_leak && (label == LABEL_NONE || label == earlier->label);
    }
    suspect->may_leak = suspect->may_leak && suspect->values.all.count < MOST_VALUES;
}

/* Measurements may all differ too. Ids are whole, and count up or have one length. */
static void observe_serial(struct suspect *suspect, double number)
{
    if (suspect->numbers == 0) {
        suspect->magnitude = pow(10, floor(log10(fmax(number, 1))));
    }
    suspect->unordered =
        suspect->unordered || (suspect->numbers > 0 && number <= suspect->previous);
    suspect->uneven =
        suspect->uneven || number < suspect->magnitude || number >= 10 * suspect->magnitude;
    suspect->previous = number;
    suspect->may_be_id =
        number >= 0 && number < 0x1p63 && number == floor(number) &&
        remember(&suspect->values, (struct seen_value){.hash = hash_mix((uint64_t)number)},
                 MOST_VALUES) == NULL;
}

static void observe_number(struct suspect *suspect, double number, enum label label)
{
    if (suspect->may_be_id) {
        observe_serial(suspect, number);
    }
    suspect->numbers++;
    if (label != LABEL_NONE) {
        size_t side = label == LABEL_ANOMALY;
        suspect->lowest[side] = number < suspect->lowest[side] ? number : suspect->lowest[side];
        suspect->highest[side] = number > suspect->highest[side] ? number : suspect->highest[side];
        suspect->may_leak = suspect->may_leak && (suspect->highest[0] < suspect->lowest[1] ||
                                                  suspect->highest[1] < suspect->lowest[0]);
    }
}

static void observe(struct suspect *suspect, struct blp_term value, enum label label)
{
    if (value.kind == BLP_NUMBER) {
        observe_number(suspect, value.number, label);
    } else if (value.kind == BLP_SYMBOL) {
        observe_text(suspect, value.text, label);
    } else {
        suspect->may_be_id = false;
        return;
    }
    suspect->present[label == LABEL_ANOMALY] += label != LABEL_NONE;
}

static void enrol(struct suspects *suspects, const struct datum *data)
{
    size_t known = suspects->met.count;
    for (size_t i = 0, at = 0; i < data->count && suspects->met.count < MOST_COLUMNS; i++) {
        int order = 1;
        while (at < known && (order = strcmp(suspects->met.items[at], data->items[i].key)) < 0) {
            at++;
        }
        if (order != 0 && data->items[i].kind == DATUM_VALUE) {
            char *name =
                arena_text(&suspects->texts, data->items[i].key, strlen(data->items[i].key));
            VEC_PUSH(&suspects->met, name);
            VEC_PUSH(&suspects->open, (struct suspect){name, suspects->rows == 0, true,
                                                       .lowest = {INFINITY, INFINITY},
                                                       .highest = {-INFINITY, -INFINITY}});
        }
    }
    if (suspects->met.count > known) {
        VEC_SORT(&suspects->met, text_compare);
    }
}

/* Oslo and OSLO stay two categories, because the daemon's other clients may mean them so. */
static void watch_spellings(struct suspects *suspects, const struct datum *data,
                            struct warnings *warnings)
{
    for (size_t i = 0; !suspects->has_two_spellings && i < data->count; i++) {
        const struct datum *field = &data->items[i];
        const char *text = field->kind == DATUM_VALUE && field->value.kind == BLP_SYMBOL
                               ? field->value.text
                               : NULL;
        if (text == NULL || strlen(text) >= LONGEST_SPELLING) {
            continue;
        }
        struct seen_value value = {.hash = hash_mix(hash_bytes(field->key, strlen(field->key))) ^
                                           word_hash_folded(text)};
        size_t known = suspects->spellings.all.count;
        const struct seen_value *first = remember(&suspects->spellings, value, MOST_SPELLINGS);
        if (suspects->spellings.all.count > known) {
            suspects->spellings.all.items[known].spelling =
                arena_text(&suspects->texts, text, strlen(text));
        } else if (first != NULL && strcmp(first->spelling, text) != 0) {
            suspects->has_two_spellings = true;
            warnings_add(warnings, "\"%s\" and \"%s\" in \"%.80s\" are read as two categories",
                         first->spelling, text, field->key);
        }
    }
}

void suspects_observe(struct suspects *suspects, const struct situation *situation,
                      struct warnings *warnings)
{
    bool anomaly = situation->label == LABEL_ANOMALY;
    if (suspects->rows < ENROLLING_ROWS || (anomaly && suspects->labelled[1] < LEAST_OF_A_LABEL)) {
        enrol(suspects, &situation->data);
    }
    if (++suspects->rows <= SPELLING_ROWS) {
        watch_spellings(suspects, &situation->data, warnings);
    }
    suspects->labelled[anomaly] += situation->label != LABEL_NONE;
    for (size_t i = suspects->open.count; i-- > 0;) {
        struct suspect *suspect = &suspects->open.items[i];
        observe(suspect, situation_field(situation, suspect->name), situation->label);
        if (!suspect->may_be_id && !suspect->may_leak) {
            forget(&suspect->values);
            VEC_REMOVE(&suspects->open, i);
        }
    }
}

static bool gives_label_away(const struct suspect *suspect, const size_t *labelled)
{
    const size_t *present = suspect->present;
    if (!suspect->may_leak || labelled[0] < LEAST_OF_A_LABEL || labelled[1] < LEAST_OF_A_LABEL) {
        return false;
    }
    if (present[0] == 0 || present[1] == 0) { /* by being filled in at all */
        return present[0] == labelled[0] || present[1] == labelled[1];
    }
    return 2 * present[0] > labelled[0] && 2 * present[1] > labelled[1] &&
           (suspect->texts == 0 || suspect->values.all.count * ROWS_A_VALUE <= suspect->texts);
}

void suspects_report(const struct suspects *suspects, struct warnings *warnings)
{
    for (size_t i = 0; i < suspects->open.count; i++) {
        const struct suspect *suspect = &suspects->open.items[i];
        /* Shuffled serial numbers fill their range, which measurements that all differ do not. */
        bool dense = fmax(suspect->highest[0], suspect->highest[1]) -
                         fmin(suspect->lowest[0], suspect->lowest[1]) <
                     2 * (double)suspects->rows;
        if (suspect->may_be_id && suspects->rows >= LEAST_ROWS &&
            (!suspect->unordered || !suspect->uneven || dense)) {
            warnings_add(warnings,
                         "the column \"%.80s\" is unique in every row; name it in --id, --time or "
                         "--ignore",
                         suspect->name);
        } else if (gives_label_away(suspect, suspects->labelled)) {
            warnings_add(warnings,
                         "the column \"%.80s\" gives the label away; if it is not known before "
                         "the label is, name it in --ignore",
                         suspect->name);
        }
    }
}

void suspects_free(struct suspects *suspects)
{
    for (size_t i = 0; i < suspects->open.count; i++) {
        forget(&suspects->open.items[i].values);
    }
    forget(&suspects->spellings);
    arena_free(&suspects->texts);
    free(suspects->open.items);
    free(suspects->met.items);
}
