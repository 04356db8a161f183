#include "detector/traffic_watch.h"

#include "situation/entities.h"

/* For a feature that the score did not compute by itself. */
enum { READING_STEPS = 2000 };

/* What follows `key` and its dot in the path, or NULL if the path does not start so. */
static const char *after_key(const char *path, const char *key)
{
    size_t length = path[0] == key[0] ? strlen(key) : 0;
    return length == 0 || strncmp(path, key, length) != 0 ? NULL
           : path[length] == '.'                          ? path + length + 1
           : path[length] == '\0'                         ? path + length
                                                          : NULL;
}

static bool has_path(const struct datum *datum, const char *path, bool to_entity)
{
    if (path[0] == '\0' && datum->kind != DATUM_ARRAY) {
        return !to_entity || entity_id(datum).kind != BLP_UNKNOWN;
    }
    for (size_t i = 0; datum->kind != DATUM_VALUE && i < datum->count; i++) {
        const struct datum *item = &datum->items[i];
        const char *rest = datum->kind == DATUM_ARRAY ? path : after_key(path, item->key);
        if (rest != NULL && has_path(item, rest, to_entity)) {
            return true;
        }
    }
    return false;
}

/* What a fact links to may be described anywhere, so it gets the benefit of the doubt. */
static bool is_there(const struct situation *situation, const char *path, bool to_entity)
{
    for (size_t i = 0; i < situation->fact_count; i++) {
        if (after_key(path, situation->facts[i].atom.name.text) != NULL) {
            return true;
        }
    }
    return has_path(&situation->data, path, to_entity);
}

/* A count of zero, and the unknown history of a new entity, do not say that the field is missing.
 * Only a path through the data can be looked up, and its name has a dot. */
static struct blp_term mark_presence(const struct field_profile *field,
                                     const struct feature *feature, struct blp_term value,
                                     const struct situation *situation)
{
    if (feature->kind == FEATURE_HISTORY && value.kind == BLP_UNKNOWN) {
        return is_there(situation, field->name, true) ? blp_number(0) : value;
    }
    bool is_gone = value.kind == BLP_NUMBER && value.number == 0 && feature_is_count(feature) &&
                   strchr(field->name, '.') != NULL && !is_there(situation, field->name, false);
    return is_gone ? (struct blp_term){0} : value;
}

struct blp_term *traffic_watch_read(const struct profile *profile, const struct frozen *model,
                                    const struct blp_term *values, struct reader *reader,
                                    struct arena *arena)
{
    const feature_list *features = &model->evaluator.features;
    struct blp_term *readings = arena_alloc(arena, profile->fields.count, sizeof *readings);
    size_t at = 0; /* the fields are in the order of the features, so the search goes round */
    for (size_t i = 0; i < profile->fields.count; i++) {
        const struct field_profile *field = &profile->fields.items[i];
        size_t tried = 0;
        for (; tried < features->count && features->items[at]->key != field->key; tried++) {
            at = at + 1 < features->count ? at + 1 : 0;
        }
        bool found = tried < features->count;
        const struct feature *feature = found ? features->items[at] : field->plain;
        struct blp_term value = found && values != NULL ? values[at] : (struct blp_term){0};
        struct error unused;
        if (feature == NULL ||
            (!(found && values != NULL) &&
             !reader_value(reader, feature, &(struct allowance){.limit = READING_STEPS}, &value,
                           &unused))) {
            readings[i] = blp_variable(0); /* nothing can be said */
            continue;
        }
        value = field->is_numeric && value.kind == BLP_SYMBOL ? blp_as_number(value) : value;
        readings[i] = field->plain != NULL
                          ? value
                          : mark_presence(field, feature, value, &reader->observation->situation);
    }
    return readings;
}

/* Keeps how near the gauge is to its bar. */
static void rescale(struct gauge *gauge, const struct norm *old, const struct norm *norm)
{
    gauge->level *= old->bar > 0 ? norm->bar / old->bar : 0;
    *gauge = gauge->level > 0 ? *gauge : (struct gauge){0};
}

void traffic_watch_follow(struct traffic_watch *watch, struct profile *profile)
{
    const struct profile *old = watch->profile;
    if (profile == old) {
        return;
    }
    struct field_gauges *fields = mem_alloc(profile->fields.count, sizeof *fields);
    for (size_t i = 0; old != NULL && i < profile->fields.count; i++) {
        for (size_t j = 0; j < old->fields.count; j++) {
            if (old->fields.items[j].key != profile->fields.items[i].key) {
                continue;
            }
            fields[i] = watch->fields[j];
            for (enum sign sign = 0; sign < SIGNS; sign++) {
                rescale(&fields[i].signs[sign], &old->fields.items[j].norms[sign],
                        &profile->fields.items[i].norms[sign]);
            }
        }
    }
    if (old != NULL) {
        rescale(&watch->alarms, &old->alarms, &profile->alarms);
        rescale(&watch->quiet, &old->quiet, &profile->quiet);
    }
    traffic_watch_free(watch);
    watch->profile = profile_hold(profile);
    watch->fields = fields;
}

static bool observe_field(struct field_gauges *gauges, const struct field_profile *field,
                          struct blp_term value)
{
    bool is_absent = value.kind == BLP_UNKNOWN;
    bool changed =
        gauge_observe(&gauges->signs[SIGN_ABSENT], &field->norms[SIGN_ABSENT], is_absent);
    if (is_absent) {
        return changed;
    }
    unsigned signs = profile_signs(field, value, gauges->last);
    gauges->last = value.hash;
    for (enum sign sign = SIGN_OTHER_TYPE; sign < SIGNS; sign++) {
        changed |= gauge_observe(&gauges->signs[sign], &field->norms[sign], signs >> sign & 1);
    }
    return changed;
}

bool traffic_watch_observe(struct traffic_watch *watch, const struct blp_term *readings, bool alarm)
{
    const struct profile *profile = watch->profile;
    bool changed = gauge_observe(&watch->alarms, &profile->alarms, alarm);
    changed |= gauge_observe(&watch->quiet, &profile->quiet, !alarm);
    for (size_t i = 0; i < profile->fields.count; i++) {
        changed |= readings[i].kind != BLP_VARIABLE &&
                   observe_field(&watch->fields[i], &profile->fields.items[i], readings[i]);
    }
    return changed;
}

void traffic_watch_list(const struct traffic_watch *watch, bool approved, fault_list *faults)
{
    for (size_t i = 0; watch->profile != NULL && i < watch->profile->fields.count; i++) {
        const struct field_profile *field = &watch->profile->fields.items[i];
        const enum field_fault kinds[SIGNS] = {
            [SIGN_ABSENT] = FIELD_VANISHED,
            [SIGN_OTHER_TYPE] = field->is_numeric ? FIELD_NOW_CATEGORIES : FIELD_NOW_NUMBERS,
            [SIGN_REPEAT] = FIELD_FROZEN,
            [SIGN_AT_REST] = FIELD_FROZEN,
            [SIGN_STRANGE] = FIELD_OUT_OF_RANGE};
        for (enum sign sign = 0; sign < SIGNS; sign++) {
            const struct gauge *gauge = &watch->fields[i].signs[sign];
            if (gauge->is_faulty) {
                faults_add(faults, field->name,
                           (struct reported_fault){.fault = kinds[sign],
                                                   .duration = gauge->situations,
                                                   .used = true,
                                                   .approved = approved,
                                                   .live = !approved,
                                                   .scored = true});
            }
        }
    }
}

void traffic_watch_free(struct traffic_watch *watch)
{
    profile_release(watch->profile);
    free(watch->fields);
}
