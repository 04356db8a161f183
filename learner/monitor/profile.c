#include "learner/monitor/profile.h"

#include "learner/monitor/source.h"

/* Situations that got no label are spread over the next few examples, up to so many. */
static const float SPREAD_OVER = 8;
static const float MOST_UNLABELLED = 1600;

enum { NUMBERS_SAMPLED = 1000 };

/* The window's latest rows in the order of the stream, and how many situations each stands for. */
struct stream {
    const struct window *window;
    slot_list slots;
    float *situations;
    showings scratch;
};

/* An inspected alarm stands for itself, and an audited item for the quiet ones around it. */
static struct stream stream_of(const struct window *window, bool selective)
{
    struct stream stream = {.window = window};
    window_order(window, &stream.slots);
    stream.situations = mem_alloc(stream.slots.count, sizeof *stream.situations);
    size_t count = 0;
    uint64_t position = 0;
    float unlabelled = 0;
    for (size_t i = 0; i < stream.slots.count; i++) {
        uint32_t slot = stream.slots.items[i];
        const struct window_row *row = &window->rows[slot];
        float gap =
            count > 0 && row->position > position ? (float)(row->position - position - 1) : 0;
        position = row->position;
        if (slot < WINDOW_ROWS && !row->biased && !(selective && gap > 0)) {
            unlabelled = fminf(MOST_UNLABELLED, unlabelled + gap);
            float share = row->weight >= 1 ? unlabelled / SPREAD_OVER : 0;
            unlabelled -= share;
            stream.situations[count] = 1 + share;
            stream.slots.items[count++] = slot;
        }
    }
    stream.slots.count = count;
    return stream;
}

static bool has_category(const struct field_profile *field, uint32_t hash)
{
    return field->categories[hash % CATEGORY_BITS / 64] >> hash % 64 & 1;
}

unsigned profile_signs(const struct field_profile *field, struct blp_term value, uint32_t last)
{
    bool is_number = value.kind == BLP_NUMBER;
    if (is_number != field->is_numeric) {
        return 1U << SIGN_OTHER_TYPE;
    }
    bool is_strange = is_number ? value.number < field->low || value.number > field->high ||
                                      (value.number != 0 && fabs(value.number) < field->tiny)
                                : !has_category(field, value.hash);
    return (unsigned)is_strange << SIGN_STRANGE |
           (unsigned)(value.hash == last)
               << (value.hash == field->rest ? SIGN_AT_REST : SIGN_REPEAT);
}

static int compare_numbers(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

/* A field may drift by half its span. A larger unit takes values towards zero, which may well be
 * within the span, so that has a limit of its own. */
static void learn_range(struct field_profile *field, const struct blp_term *values, size_t count)
{
    VEC(double) numbers = {0};
    VEC(double) sizes = {0};
    size_t known[2] = {0};
    for (size_t i = 0; i < count; i++) {
        known[values[i].kind == BLP_NUMBER] += values[i].kind != BLP_UNKNOWN;
    }
    for (size_t i = 0; i < count; i++) {
        if (values[i].kind == BLP_NUMBER && hash_mix(i + 1) % known[1] < NUMBERS_SAMPLED) {
            VEC_PUSH(&numbers, values[i].number);
            if (values[i].number != 0) {
                VEC_PUSH(&sizes, fabs(values[i].number));
            }
        }
    }
    VEC_SORT(&numbers, compare_numbers);
    VEC_SORT(&sizes, compare_numbers);
    field->is_numeric = known[1] > known[0];
    if (numbers.count > 0) {
        double low = numbers.items[numbers.count / 100];
        double high = numbers.items[numbers.count - 1 - numbers.count / 100];
        field->low = low - (high / 2 - low / 2);
        field->high = high + (high / 2 - low / 2);
        field->tiny = sizes.count > 0 ? sizes.items[sizes.count / 10] / 4 : 0;
    }
    free(numbers.items);
    free(sizes.items);
}

/* By a majority vote among the repeats. */
static uint32_t resting_value(const struct blp_term *values, size_t count)
{
    uint32_t rest = 0;
    uint32_t last = 0;
    size_t lead = 0;
    for (size_t i = 0; i < count; i++) {
        const struct blp_term *value = &values[i];
        if (value->kind != BLP_UNKNOWN && value->hash == last) {
            rest = lead == 0 ? last : rest;
            lead = last == rest ? lead + 1 : lead - 1;
        }
        last = value->kind != BLP_UNKNOWN ? value->hash : last;
    }
    return rest;
}

static void learn_categories(struct field_profile *field, const struct blp_term *values,
                             size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct blp_term *value = &values[i];
        field->categories[value->hash % CATEGORY_BITS / 64] |= (uint64_t)(value->kind == BLP_SYMBOL)
                                                               << value->hash % 64;
    }
}

/* `values` are for the stream's rows, and unknown where the field was not there. */
static void learn_values(struct field_profile *field, struct stream *stream,
                         const struct blp_term *values)
{
    size_t count = stream->slots.count;
    unsigned char *signs = mem_alloc(count, 1);
    learn_range(field, values, count);
    field->rest = resting_value(values, count);
    /* The later half shows how often new categories come. */
    learn_categories(field, values, count / 2);
    uint32_t last = 0;
    for (size_t i = 0; i < count; i++) {
        if (values[i].kind != BLP_UNKNOWN) {
            signs[i] = (unsigned char)profile_signs(field, values[i], last);
            last = values[i].hash;
        }
    }
    learn_categories(field, values, count);
    for (enum sign sign = SIGN_OTHER_TYPE; sign < SIGNS; sign++) {
        stream->scratch.count = 0;
        for (size_t i = sign == SIGN_STRANGE && !field->is_numeric ? count / 2 : 0; i < count;
             i++) {
            if (values[i].kind != BLP_UNKNOWN) {
                VEC_PUSH(&stream->scratch,
                         (struct showing){signs[i] >> sign & 1, stream->situations[i]});
            }
        }
        field->norms[sign] =
            norm_learn(&stream->scratch, sign == SIGN_REPEAT || sign == SIGN_AT_REST);
    }
    free(signs);
}

static struct feature *plain_field(const char *name)
{
    return feature_new((struct feature_text){.field = name}, NULL);
}

/* What comes of labels or of time may take any course, so it need only be there. */
static struct field_profile learn_field(struct stream *stream, uint32_t at)
{
    const struct window *window = stream->window;
    const struct column *column = &window->columns.items[at];
    const struct feature *feature = column->feature;
    struct field_profile field = {
        source_name(feature), feature->key,
        .plain = feature->kind == FEATURE_FIELD ? plain_field(feature->text.field) : NULL};
    column_list siblings = source_siblings(window, at);
    struct blp_term *values = mem_alloc(stream->slots.count, sizeof *values);
    stream->scratch.count = 0;
    for (size_t i = 0; i < stream->slots.count; i++) {
        uint32_t slot = stream->slots.items[i];
        if (window->rows[slot].example >= column->born) {
            VEC_PUSH(&stream->scratch, (struct showing){!source_was_there(window, &siblings, slot),
                                                        stream->situations[i]});
            values[i] = column_value(column, slot);
        }
    }
    field.norms[SIGN_ABSENT] = norm_learn(&stream->scratch, false);
    if (feature->kind == FEATURE_FIELD || feature->kind == FEATURE_LINK) {
        learn_values(&field, stream, values);
    }
    free(values);
    free(siblings.items);
    return field;
}

/* Scores the rows again. What the columns cannot give is taken from the rows' first scores. */
static void find_alarms(struct stream *stream, const struct frozen *model)
{
    const struct window *window = stream->window;
    const struct evaluator *evaluator = &model->evaluator;
    size_t count = evaluator->features.count;
    uint32_t *columns = mem_alloc(count, sizeof *columns);
    struct blp_term *values = mem_alloc(count, sizeof *values);
    size_t *matched = mem_alloc(evaluator->clauses.count, sizeof *matched);
    bool can_score = evaluator->is_whole;
    uint64_t born = 0;
    for (size_t i = 0; can_score && i < count; i++) {
        columns[i] = source_column(window, evaluator->features.items[i]);
        can_score = columns[i] != NO_COLUMN;
        const struct column *column = can_score ? &window->columns.items[columns[i]] : NULL;
        if (column != NULL && column->feature->kind != FEATURE_MEASURE && column->born > born) {
            born = column->born;
        }
    }
    stream->scratch.count = 0;
    for (size_t i = 0; i < stream->slots.count; i++) {
        uint32_t slot = stream->slots.items[i];
        for (size_t j = 0; can_score && j < count; j++) {
            values[j] = column_value(&window->columns.items[columns[j]], slot);
        }
        double p = can_score ? evaluator_score(evaluator, values, matched)
                             : window->rows[slot].first_probability;
        if (window->rows[slot].example >= born) {
            VEC_PUSH(&stream->scratch,
                     (struct showing){p >= model->program->threshold, stream->situations[i]});
        }
    }
    free(columns);
    free(values);
    free(matched);
}

static void learn_alarms(struct profile *profile, struct stream *stream, const struct frozen *model)
{
    find_alarms(stream, model);
    profile->alarms = norm_learn(&stream->scratch, false);
    double situations[2] = {0};
    for (size_t i = 0; i < stream->scratch.count; i++) {
        struct showing *showing = &stream->scratch.items[i];
        situations[showing->shows] += showing->situations;
        showing->shows = !showing->shows;
    }
    profile->quiet = norm_learn(&stream->scratch, false);
    profile->alarm_share = situations[1] / fmax(1, situations[0] + situations[1]);
}

struct profile *profile_new(const struct frozen *model, const struct window *window, bool selective)
{
    struct profile *profile = mem_alloc(1, sizeof *profile);
    column_list columns = source_columns(window, model);
    if (model->evaluator.clauses.count > 0 || !model->evaluator.is_whole) {
        struct stream stream = stream_of(window, selective);
        for (size_t i = 0; i < columns.count; i++) {
            VEC_PUSH(&profile->fields, learn_field(&stream, columns.items[i]));
        }
        learn_alarms(profile, &stream, model);
        free(stream.slots.items);
        free(stream.situations);
        free(stream.scratch.items);
    }
    free(columns.items);
    return profile_hold(profile);
}

struct profile *profile_hold(struct profile *profile)
{
    if (profile != NULL) {
        profile->holders++;
    }
    return profile;
}

void profile_release(struct profile *profile)
{
    if (profile == NULL || --profile->holders > 0) {
        return;
    }
    for (size_t i = 0; i < profile->fields.count; i++) {
        free(profile->fields.items[i].name);
        feature_release(profile->fields.items[i].plain);
    }
    free(profile->fields.items);
    free(profile);
}

void profile_forget(struct profile **profile, const struct erasure *erasure)
{
    struct profile *old = *profile;
    if (old == NULL) {
        return;
    }
    struct profile *kept = mem_alloc(1, sizeof *kept);
    kept->alarm_share = old->alarm_share;
    kept->alarms = old->alarms;
    kept->quiet = old->quiet;
    for (size_t i = 0; i < old->fields.count; i++) {
        struct field_profile field = old->fields.items[i];
        if (!erasure_is_in(erasure, field.name)) {
            field.name = mem_text(field.name);
            field.plain = field.plain != NULL ? feature_hold(field.plain) : NULL;
            VEC_PUSH(&kept->fields, field);
        }
    }
    *profile = profile_hold(kept);
    profile_release(old);
}

static void archive_field(struct archive *archive, struct field_profile *field)
{
    bool is_plain = field->plain != NULL;
    archive_owned_text(archive, &field->name);
    archive_bool(archive, &is_plain);
    if (archive_require(archive, field->name != NULL) && archive_loading(archive) && is_plain) {
        field->plain = plain_field(field->name);
    }
    archive_u64(archive, &field->key);
    archive_bool(archive, &field->is_numeric);
    archive_u32(archive, &field->rest);
    archive_double(archive, &field->low);
    archive_double(archive, &field->high);
    archive_double(archive, &field->tiny);
    archive_array(archive, field->categories, COUNT_OF(field->categories), sizeof(uint64_t));
    for (enum sign sign = 0; sign < SIGNS; sign++) {
        norm_archive(archive, &field->norms[sign]);
    }
}

void profile_archive(struct archive *archive, struct profile **profile)
{
    bool exists = *profile != NULL;
    archive_bool(archive, &exists);
    if (exists && *profile == NULL) {
        *profile = profile_hold(mem_alloc(1, sizeof **profile));
    }
    if (*profile == NULL) {
        return;
    }
    ARCHIVE_VEC(archive, &(*profile)->fields);
    for (size_t i = 0; i < (*profile)->fields.count && !archive->failed; i++) {
        archive_field(archive, &(*profile)->fields.items[i]);
    }
    archive_double(archive, &(*profile)->alarm_share);
    norm_archive(archive, &(*profile)->alarms);
    norm_archive(archive, &(*profile)->quiet);
}
