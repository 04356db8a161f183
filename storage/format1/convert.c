#include "storage/format1/convert.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/sections.h"
#include "base/unicode.h"
#include "blp/text/parse.h"
#include "features/observation.h"
#include "learner/expert/start.h"
#include "storage/format1/tables.h"

/* As they were in format 1. */
enum {
    DETECTORS = 64,
    TEXTS = 4,
    HISTORY_PAGES = 4096,
    FIRST_CATEGORY = 65,
    ROWS = 32768,
    ALARM_BINS = 512,
    WAITING_BYTES = 2 * 8192 + 3,
    SCORE_BINS = 12
};
#define RATE "ddudd"

/* A learner's sections. Most are the old bytes in a new order. */
enum part {
    PART_TEXTS,
    FACTS,
    ENTITIES,
    LATEST,
    SHARES,
    SETTINGS,
    COLUMNS,
    WINDOW,
    PROGRAM,
    GUARD,
    STABILITY,
    CANDIDATE,
    APPROVAL,
    REGRET,
    PARTS
};
static const char *const TAGS[PARTS] = {"texts",     "facts",     "entities", "latest",  "shares",
                                        "settings",  "columns",   "rows",     "program", "guard",
                                        "stability", "candidate", "approval", "regret"};

static void copy(struct archive *in, const char *layout, struct buffer *out)
{
    slice_put(out, layout_take(in, layout));
}

void convert_settings(struct archive *in, struct buffer *out)
{
    static const char LAYOUT[] = "uuudduuuuuudduudddud";
    static const char *const KEYS[sizeof LAYOUT - 1] = {"admission",
                                                        "tables",
                                                        "penalty",
                                                        "alpha",
                                                        "min_gain",
                                                        "max_body",
                                                        "max_clauses",
                                                        "max_fields",
                                                        "max_links",
                                                        "label_delay",
                                                        "seed",
                                                        "temperature",
                                                        "miss_cost",
                                                        "limits.steps",
                                                        "limits.cells",
                                                        "max_false_rate",
                                                        "max_missed_rate",
                                                        "alarm_budget",
                                                        "maintenance_examples",
                                                        "maintenance_factor"};
    archive_require(in, take_whole(in) == 1);
    put_whole(out, COUNT_OF(KEYS));
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        struct slice value = layout_take(in, (char[]){LAYOUT[i], '\0'});
        put_text(out, KEYS[i]);
        put_whole(out, value.length);
        slice_put(out, value);
    }
}

/* Format 1 read the lasting facts as they were when the label came, so no change of them counts. */
bool convert_situation(struct buffer *situation, struct buffer *features)
{
    struct arena arena = {0};
    struct observation observation = {.knowledge_version = OBSERVED_IN_FORMAT_1};
    struct situation *own = &observation.situation;
    bool sound = situation_decode(situation->data, situation->length, &arena, own);
    if (sound) {

        observation.time_s = own->has_time ? own->time_s : NAN;
        observation_lift_history(&observation, &arena);
        struct buffer bare = {0};
        situation_encode(own, &bare);
        observation_encode(&observation, features);
        buffer_free(situation);
        *situation = bare;
    }
    arena_free(&arena);
    return sound;
}

/* A feature's name has parts, with the byte 0xff between them. */
static const char *compose_parts(const char *text, struct arena *arena)
{
    struct buffer whole = {0};
    for (char *rest = arena_text(arena, text, strlen(text)); rest != NULL;) {
        buffer_puts(&whole, unicode_compose(strsep(&rest, "\xff"), arena));
        buffer_puts(&whole, rest != NULL ? "\xff" : "");
    }
    text =
        strcmp(buffer_text(&whole), text) != 0 ? arena_text(arena, whole.data, whole.length) : text;
    buffer_free(&whole);
    return text;
}

static bool has_text(const void *bytes, size_t length, const char *text)
{
    struct buffer archived = {0};
    put_text(&archived, text);
    bool found =
        bytes != NULL && memmem(bytes, length, buffer_text(&archived), archived.length) != NULL;
    buffer_free(&archived);
    return found;
}

/* Composes a name's accents, unless its list, in `in` or `out`, has that spelling too. */
static const char *compose_in_list(const char *text, struct slice in, const struct buffer *out,
                                   struct arena *arena)
{
    const char *composed = text != NULL ? compose_parts(text, arena) : NULL;
    return composed == text || has_text(in.bytes, in.length, composed) ||
                   has_text(buffer_text(out), out->length, composed)
               ? text
               : composed;
}

/* A list of texts, each followed by `rest`. */
static void copy_names(struct archive *in, const char *rest, struct buffer *out)
{
    struct archive list = *in;
    struct arena arena = {0};
    struct buffer names = {0};
    size_t count = archive_count(in, 0);
    for (size_t i = 0; i < count; i++) {
        archive_text(in, NULL);
        layout_take(in, rest);
    }
    struct slice whole = slice_since(list, in);
    put_whole(&names, archive_count(&list, 0));
    for (size_t i = 0; i < count; i++) {
        put_text(&names, compose_in_list(archive_text(&list, NULL), whole, &names, &arena));
        copy(&list, rest, &names);
    }
    buffer_append(out, names.data, names.length);
    buffer_free(&names);
    arena_free(&arena);
}

/* A name was the field, the literal and the probe, with the byte 0xff between them. */
static void put_feature(struct buffer *out, const char *name)
{
    char *parts = name != NULL ? mem_text(name) : NULL;
    char *rest = parts;
    for (int i = 0; i < 3; i++) {
        const char *part = strsep(&rest, "\xff");
        put_text(out, i == 0 || (part != NULL && part[0] != '\0') ? part : NULL);
    }
    free(parts);
}

/* Its steps, and whether it was abandoned, were in a list of their own. */
static void put_cost(struct buffer *out, struct slice features, const char *name)
{
    struct archive list = archive_loader(features.bytes, features.length);
    for (size_t count = archive_count(&list, 0); name != NULL && count > 0; count--) {
        const char *listed = archive_text(&list, NULL);
        struct slice cost = layout_take(&list, "uu");
        if (listed != NULL && strcmp(listed, name) == 0) {
            slice_put(out, cost);
            return;
        }
    }
    buffer_append(out, "\0\0", 2);
}

static bool copy_flag(struct archive *in, struct buffer *out)
{
    unsigned flag = archive_small(in, 0, 1);
    put_whole(out, flag);
    return flag;
}

typedef VEC(struct old_column) old_columns;

/* A row had a bin for a number and a code for a category, each from 2. Now it has one cell, and the
 * dictionary only what the rows hold. */
static void convert_values(struct archive *in, size_t rows, struct old_column *column,
                           struct buffer *out)
{
    uint16_t *cells = mem_alloc(rows, sizeof *cells);
    if (copy_flag(in, out)) {
        copy(in, "[d]", out);
        layout_take(in, "Su");
        copy(in, "uu", out);
        slice_put(out, layout_repeat(in, "d", rows));
        struct slice bins = layout_repeat(in, "b", rows);
        for (size_t slot = 0; slot < bins.length; slot++) {
            cells[slot] = bins.bytes[slot] >= 2 ? (uint16_t)(bins.bytes[slot] - 1) : 0;
        }
    }
    struct buffer names = {0};
    size_t held = 0;
    if (archive_small(in, 0, 1)) {
        copy_names(in, "", &column->dictionary);
        struct archive list = archive_loader(column->dictionary.data, column->dictionary.length);
        for (size_t count = archive_count(&list, 0); count > 0; count--) {
            VEC_PUSH(&column->names, archive_text(&list, NULL));
        }
        layout_take(in, "[u]");
        uint16_t *cell_of = mem_alloc(column->names.count, sizeof *cell_of);
        for (size_t slot = 0; slot < rows; slot++) {
            uint32_t code = 0;
            archive_array(in, &code, 1, sizeof code);
            if (code >= 2 && archive_require(in, code - 2 < column->names.count)) {
                if (cell_of[code - 2] == 0) {
                    cell_of[code - 2] = (uint16_t)(FIRST_CATEGORY + held++);
                    put_text(&names, column->names.items[code - 2]);
                }
                cells[slot] = cell_of[code - 2];
            }
        }
        free(cell_of);
    }
    put_whole(out, held);
    buffer_append(out, names.data, names.length);
    put_whole(out, 0); /* no vacant codes */
    buffer_append(out, cells, rows * sizeof *cells);
    buffer_free(&names);
    free(cells);
}

/* Examples came in the order of the stream, as far as is known. Returns the last one's seq. */
static uint64_t convert_rows(struct archive *in, uint64_t seen, struct buffer *out)
{
    uint64_t last_seq = 0;
    for (size_t i = 0; i < 2 + WAITING_BYTES; i++) {
        buffer_put(out, 0); /* no row was lost or kept, and no field waits */
    }
    for (uint64_t slot = 0; slot < seen && slot < ROWS; slot++) {
        uint64_t seq = take_whole(in);
        uint64_t example = slot + (seen - 1 - slot) / ROWS * ROWS;
        last_seq = seq > last_seq ? seq : last_seq;
        layout_take(in, "f");
        struct slice label = layout_take(in, "u");
        layout_take(in, "u");
        put_whole(out, seq);
        put_whole(out, example);
        put_whole(out, example + 1);
        buffer_append(out, &(float){0}, sizeof(float));
        copy(in, "f", out); /* its first score */
        buffer_append(out, (float[2]){0}, 2 * sizeof(float));
        copy(in, "f", out); /* its weight */
        slice_put(out, label);
        put_whole(out, false);
        copy(in, "uu", out); /* the two models' alarms */
    }
    return last_seq;
}

static void convert_window(struct archive *in, struct slice labels, struct slice features,
                           old_columns *columns, struct buffer *parts)
{
    uint64_t seen = take_whole(in);
    struct slice dropped = layout_take(in, "u");
    put_whole(&parts[LATEST], seen);
    put_whole(&parts[LATEST], 0);
    buffer_append(&parts[SHARES], (char[1 + 8 + 16 * 24]){0},
                  1 + 8 + 16 * 24); /* no label has a time yet */
    struct slice later = {in->in, in->remaining};
    struct buffer fields = {0};
    struct arena arena = {0};
    put_whole(&parts[COLUMNS], seen);
    put_whole(&parts[COLUMNS], convert_rows(in, seen, &parts[WINDOW]));
    slice_put(&parts[COLUMNS], labels);
    slice_put(&parts[COLUMNS], dropped);
    size_t count = archive_count(in, 0);
    put_whole(&parts[COLUMNS], count);
    for (size_t i = 0; i < count && !in->failed; i++) {
        const char *name = archive_text(in, NULL);
        const char *composed = compose_in_list(name, later, &fields, &arena);
        put_text(&fields, composed);
        VEC_PUSH(columns,
                 (struct old_column){.is_count = name != NULL && strstr(name, "\xff"
                                                                              "count {") ==
                                                                     name + strcspn(name, "\xff")});
        put_feature(&parts[COLUMNS], composed);
        put_cost(&parts[COLUMNS], features, name);
        copy(in, "u", &parts[COLUMNS]); /* whether it is an expert's */
        put_whole(&parts[COLUMNS], 0);
        copy(in, "uuuuuuuuuuu", &parts[COLUMNS]); /* its last value, and its health */
        if (name != NULL) {
            convert_values(in, seen < ROWS ? (size_t)seen : ROWS, &columns->items[i],
                           &parts[WINDOW]);
        } else {
            archive_require(in, take_whole(in) + take_whole(in) == 0);
        }
    }
    buffer_free(&fields);
    arena_free(&arena);
}

static void convert_alarm(struct archive *in, struct buffer *out)
{
    double counted[2] = {0};
    for (size_t kind = 0; kind < 2; kind++) {
        layout_repeat(in, "d", ALARM_BINS);
        archive_double(in, &counted[kind]);
        layout_take(in, "d");
    }
    layout_take(in, "d");
    put_whole(out, counted[0] > 0 && counted[1] > 0);
    copy(in, "ddd", out);
}

static void convert_probes(struct archive *in, struct buffer *out)
{
    struct buffer probes = {0};
    copy_names(in, "uu[dduu]", &probes);
    struct archive list = archive_loader(probes.data, probes.length);
    size_t count = archive_count(&list, 0);
    put_whole(out, count);
    for (size_t i = 0; i < count; i++) {
        copy(&list, "t", out);
        take_whole(&list);
        copy(&list, "u", out);
        size_t sightings = archive_count(&list, 0);
        put_whole(out, sightings);
        for (; sightings > 0; sightings--) {
            copy(&list, "d", out);
            put_whole(out, 0); /* its example was not kept */
            copy(&list, "duu", out);
        }
    }
    buffer_free(&probes);
}

/* A field keeps the part of its share that its two accounts had not yet been paid. */
static void convert_standings(struct archive *in, struct buffer *out)
{
    copy(in, "u", out);
    take_whole(in);
    copy(in, "d", out);
    size_t count = archive_count(in, 0);
    put_whole(out, count);
    for (size_t i = 0; i < count; i++) {
        double share = 0;
        archive_double(in, &share);
        uint64_t enrolled_at = take_whole(in);
        take_whole(in);
        uint64_t cleared = take_whole(in);
        uint64_t cleared_at = take_whole(in);
        double left = 0;
        for (int account = 0; account < 2; account++) {
            layout_take(in, "d");
            left += share / 4 / sqrt((double)take_whole(in) + 1);
        }
        buffer_append(out, &left, sizeof left);
        const uint64_t wholes[] = {enrolled_at, 0, 0, 0, cleared, cleared, cleared_at, 0};
        for (size_t j = 0; j < COUNT_OF(wholes); j++) {
            put_whole(out, wholes[j]);
        }
        buffer_append(out, &(double){0}, sizeof(double));
    }
}

/* A test by value had no threshold. */
static void convert_paper(struct archive *in, struct buffer *out)
{
    copy(in, "u", out);
    size_t count = archive_count(in, 0);
    put_whole(out, count);
    for (size_t i = 0; i < count; i++) {
        double threshold = 0;
        copy(in, "u", out);
        bool by_value = take_whole(in) != 0;
        archive_double(in, &threshold);
        buffer_append(out, &(double){by_value ? NAN : threshold}, sizeof threshold);
    }
}

/* NaN unless some clause of the starting program is kept as it was written. */
static double reference_of(const char *text)
{
    struct start start = {0};
    double reference =
        start_load(&start, text, &(struct error){0}) && start.kept != NULL ? start.reference : NAN;
    start_free(&start);
    return reference;
}

/* Returns its model's text, or NULL. */
static const char *copy_watch(struct archive *in, struct buffer *out)
{
    struct archive start = *in;
    take_whole(in);
    const char *text = archive_text(in, NULL);
    layout_take(in, "u" RATE "uuuuss" RATE "uuuuss");
    slice_put(out, slice_since(start, in));
    return text;
}

/* It has two counts for each row of the program's last clauses, one clause for each body. */
static void copy_scorecard(struct archive *in, const char *text, struct buffer *out)
{
    struct error unused;
    struct blp_program *program = blp_parse_program(text, &unused);
    size_t bodies = archive_count(in, 0);
    put_whole(out, bodies);
    slice_put(out, layout_repeat(in, "[u]", bodies));
    for (size_t i = bodies; i > 0 && archive_require(in, program != NULL) && program != NULL &&
                            archive_require(in, i <= program->clauses.count);
         i--) {
        slice_put(
            out,
            layout_repeat(in, "uu", program->clauses.items[program->clauses.count - i].table.rows));
    }
    buffer_append(out, (double[2]){0}, 2 * sizeof(double)); /* its losses were not kept */
    copy(in, "ddd", out);
    slice_put(out, layout_repeat(in, "uud", SCORE_BINS));
    blp_program_free(program);
}

static void convert_regret(struct archive *in, struct buffer *out)
{
    size_t count = archive_count(in, 0);
    put_whole(out, count);
    for (size_t i = 0; i < count && !in->failed; i++) {
        struct buffer situation = {0};
        struct buffer features = {0};
        copy(in, "tud", out);
        archive_buffer(in, &situation);
        archive_require(in, convert_situation(&situation, &features));
        archive_buffer(&(struct archive){.out = out}, &situation);
        archive_buffer(&(struct archive){.out = out}, &features);
        buffer_free(&situation);
        buffer_free(&features);
    }
    copy(in, "uutuudd", out);
}

static void convert_monitor(struct archive *in, uint64_t least_model, struct buffer *parts)
{
    struct buffer stability = {0};
    copy(in, "[uuu]", &stability);
    const char *candidate = copy_watch(in, &parts[CANDIDATE]);
    if (candidate != NULL) {
        copy_scorecard(in, candidate, &parts[CANDIDATE]);
    }
    copy(in, "u[uu" RATE RATE "]", &stability); /* the trend */
    copy_watch(in, &parts[APPROVAL]);
    copy(in, "dddd", &parts[APPROVAL]);
    copy(in, "ududdduuuddduuu[uuudd]", &stability); /* the selection and the intervals */
    convert_regret(in, &parts[REGRET]);
    copy(in, "uu", &stability);
    uint64_t model = take_whole(in);
    put_whole(&parts[STABILITY], model > least_model ? model : least_model);
    copy(in, "u", &parts[STABILITY]);
    buffer_append(&parts[STABILITY], stability.data, stability.length);
    buffer_free(&stability);
}

static void convert_learner(struct archive *in, uint64_t least_model, struct buffer *parts)
{
    archive_require(in, take_whole(in) == 1);
    struct archive settings = *in;
    layout_take(&settings, "uu");
    struct old_program program = {.binary = take_whole(&settings) == 1};
    convert_settings(in, &parts[SETTINGS]);
    copy(in, "u", &parts[SETTINGS]); /* the random state */
    struct slice labels = layout_take(in, "uu");
    for (size_t i = 0; i < TEXTS; i++) {
        const char *text = archive_text(in, NULL);
        put_text(&parts[PART_TEXTS], text != NULL ? text : "");
        program.reference = i == 0 ? reference_of(text != NULL ? text : "") : program.reference;
    }
    buffer_append(&parts[FACTS], "\0\0", 2); /* version 0, with no revisions */
    copy(in, "[c[c]c]", &parts[FACTS]);
    if (copy_flag(in, &parts[ENTITIES])) {
        slice_put(&parts[ENTITIES], layout_repeat(in, "[duuuu]", HISTORY_PAGES));
    }
    struct slice abandoned = layout_take(in, "u");
    struct slice features = layout_take(in, "[tuu]");
    convert_probes(in, &parts[GUARD]);
    copy(in, "u", &parts[COLUMNS]); /* examples unread */
    slice_put(&parts[COLUMNS], abandoned);
    old_columns columns = {0};
    convert_window(in, labels, features, &columns, parts);
    program.columns = columns.items;
    program.column_count = columns.count;
    convert_model(in, &program, &parts[PROGRAM]);
    for (size_t i = 0; i < columns.count; i++) {
        free(columns.items[i].names.items);
        buffer_free(&columns.items[i].dictionary);
    }
    free(columns.items);
    convert_alarm(in, &parts[PROGRAM]);
    layout_take(in, "duuuu"); /* the mean loss, the round and the span */
    convert_standings(in, &parts[GUARD]);
    layout_take(in, "[[uudu]Fdddu]dduududu"); /* the search */
    struct archive paper = *in;
    layout_take(in, "u[uud]");
    copy(in, "uuu[[u]]", &parts[PROGRAM]); /* the structure */
    convert_paper(&paper, &parts[PROGRAM]);
    convert_monitor(in, least_model, parts);
}

/* Its bytes end in their hash. */
static bool convert_detector(struct slice old, uint64_t least_model, struct buffer *out)
{
    uint64_t hash = 0;
    if (old.bytes == NULL || old.length < sizeof hash) {
        return false;
    }
    struct archive in = archive_loader(old.bytes, old.length - sizeof hash);
    memcpy(&hash, old.bytes + in.remaining, sizeof hash);
    archive_require(&in, hash == hash_bytes(old.bytes, in.remaining));
    struct buffer parts[PARTS] = {0};
    convert_learner(&in, least_model, parts);

    uint64_t length = 0;
    buffer_append(out, &length, sizeof length);
    size_t first = out->length;
    for (size_t part = 0; part < PARTS; part++) {
        size_t start = section_begin(out, TAGS[part], 1);
        buffer_append(out, parts[part].data, parts[part].length);
        section_end(out, start);
        buffer_free(&parts[part]);
    }
    length = out->length - first;
    memcpy(out->data + first - sizeof length, &length, sizeof length);
    return archive_require(&in, in.remaining == 0);
}

bool convert_checkpoint(const struct buffer *old, const uint64_t *least_models, struct buffer *out)
{
    struct archive in = archive_loader(old->data, old->length);
    for (unsigned number; (number = archive_small(&in, 0, DETECTORS)) < DETECTORS && !in.failed;) {
        uint64_t length = 0;
        archive_array(&in, &length, 1, sizeof length);
        put_whole(out, number);
        archive_require(&in, convert_detector((struct slice){archive_take(&in, length), length},
                                              least_models[number], out));
    }
    put_whole(out, DETECTORS);
    return archive_require(&in, in.remaining == 0);
}
