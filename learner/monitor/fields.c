#include "learner/monitor/fields.h"

#include "learner/monitor/source.h"

enum { MOST_UNPROVEN = 12, EXAMPLES_SEARCHED = 500 };

void faults_add(fault_list *faults, const char *field, struct reported_fault fault)
{
    for (size_t i = 0; i < faults->count; i++) {
        if (strcmp(faults->items[i].field, field) == 0) {
            return;
        }
    }
    fault.field = mem_text(field);
    VEC_PUSH(faults, fault);
}

static bool profile_has(const struct profile *profile, const char *name)
{
    bool found = false;
    for (size_t i = 0; profile != NULL && i < profile->fields.count; i++) {
        found = found || strcmp(profile->fields.items[i].name, name) == 0;
    }
    return found;
}

/* Whether the live program has read the field since then, by any column. The learner drops the
 * clause on a field that has gone, which must not make the loss look harmless. */
static bool was_used(const struct monitor *monitor, const char *name, uint64_t since)
{
    const struct window *window = monitor->window;
    bool used = false;
    for (uint32_t at = 0; !used && at < window->columns.count; at++) {
        const struct column *column = &window->columns.items[at];
        uint64_t until = at < monitor->used_until.count ? monitor->used_until.items[at] : 0;
        if (column->feature != NULL && until > since && until > column->born) {
            char *own = source_name(column->feature);
            used = strcmp(own, name) == 0;
            free(own);
            const char *const *names = NULL;
            bool has_parts =
                feature_is_compound(column->feature) || column->feature->measure.field_count > 0;
            for (size_t i = has_parts ? feature_fields(column->feature, &names) : 0; i-- > 0;) {
                used = used || strcmp(names[i], name) == 0;
            }
        }
    }
    return used;
}

/* Whether none of the latest examples had the column's field. */
static bool is_gone(const struct window *window, uint32_t column, uint64_t examples)
{
    column_list siblings = source_siblings(window, column);
    bool gone = true;
    for (uint64_t back = 1;
         gone && back <= examples && back <= EXAMPLES_SEARCHED && back <= window_size(window);
         back++) {
        gone = !source_was_there(window, &siblings, window_slot(window, window->seen - back));
    }
    free(siblings.items);
    return gone;
}

/* A count is never unknown: it stays at zero when its field goes. It also does so when one value is
 * out of use, which matters only if a clause asks for it. A history may take any course, and is
 * unknown for an entity that is new. */
static void diagnose(const struct monitor *monitor, uint32_t at, fault_list *faults)
{
    const struct window *window = monitor->window;
    const struct column *column = &window->columns.items[at];
    const struct feature *feature = column->feature;
    struct reported_fault fault = {0};
    fault.fault = health_diagnose(&column->health, window_gap(window, column), &fault.duration);
    if (fault.fault == FIELD_SOUND || feature->kind == FEATURE_MEASURE ||
        feature_is_compound(feature) || column->abandoned) {
        return;
    }
    bool is_indirect = feature->kind == FEATURE_HISTORY || feature_is_count(feature);
    bool gone = is_indirect && is_gone(window, at, fault.duration);
    char *name = source_name(feature);
    uint64_t since = window->seen > fault.duration ? window->seen - fault.duration : 0;
    fault.fault = gone ? FIELD_VANISHED : fault.fault;
    fault.approved = profile_has(monitor->approved.profile, name);
    fault.live = was_used(monitor, name, UINT64_MAX - 1);
    fault.used = fault.approved || was_used(monitor, name, since);
    if (!is_indirect || gone || (feature->kind != FEATURE_HISTORY && fault.used)) {
        faults_add(faults, name, fault);
    }
    free(name);
}

fault_list faults_of_examples(const struct monitor *monitor)
{
    fault_list faults = {0};
    for (uint32_t at = 0; at < monitor->window->columns.count; at++) {
        if (monitor->window->columns.items[at].feature != NULL) {
            diagnose(monitor, at, &faults);
        }
    }
    return faults;
}

void faults_free(fault_list *faults)
{
    for (size_t i = 0; i < faults->count; i++) {
        free(faults->items[i].field);
    }
    free(faults->items);
}

static int compare_progress(const void *left, const void *right)
{
    const struct unproven_field *first = left;
    const struct unproven_field *second = right;
    int order = (first->progress < second->progress) - (first->progress > second->progress);
    return order != 0 ? order : strcmp(first->field, second->field);
}

static bool is_proven(const struct monitor *monitor, const char *field)
{
    for (size_t at = 0; at < monitor->guard->standings.count; at++) {
        const struct feature *feature = monitor->window->columns.items[at].feature;
        if (feature != NULL && monitor->guard->standings.items[at].cleared &&
            strcmp(feature->text.field, field) == 0) {
            return true;
        }
    }
    return false;
}

/* Among the many measures of time, some always promise a little by chance. And a field that has
 * gained nothing against a shuffle has had its chance. */
static bool looks_useful(const struct standing *standing, const struct feature *feature)
{
    return !standing->cleared && standing->need != NEED_NOTHING &&
           (standing->progress > 0 ||
            (standing->need != NEED_EXAMPLES && !feature_is_statistic(feature)));
}

unproven_list unproven_fields(const struct monitor *monitor)
{
    unproven_list all = {0};
    for (size_t at = 0; at < monitor->guard->standings.count; at++) {
        const struct standing *standing = &monitor->guard->standings.items[at];
        const struct feature *feature = monitor->window->columns.items[at].feature;
        if (feature != NULL && looks_useful(standing, feature)) {
            VEC_PUSH(&all, (struct unproven_field){(char *)feature->text.field, standing->need,
                                                   standing->progress});
        }
    }
    VEC_SORT(&all, compare_progress);
    unproven_list list = {0};
    for (size_t i = 0; i < all.count && list.count < MOST_UNPROVEN; i++) {
        struct unproven_field field = all.items[i];
        bool is_new = !is_proven(monitor, field.field);
        for (size_t j = 0; j < list.count; j++) {
            is_new = is_new && strcmp(list.items[j].field, field.field) != 0;
        }
        if (is_new) {
            field.field = mem_text(field.field);
            VEC_PUSH(&list, field);
        }
    }
    free(all.items);
    return list;
}

void unproven_free(unproven_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].field);
    }
    free(list->items);
}
