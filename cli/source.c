#include "cli/source.h"

#include <inttypes.h>
#include <strings.h>

#include "base/hash.h"
#include "base/text.h"

/* Looks behind a last ".gz". */
static bool has_extension(const char *path, const char *extension)
{
    size_t length = strlen(path);
    length -= length > 3 && strcasecmp(path + length - 3, ".gz") == 0 ? 3 : 0;
    return length > strlen(extension) &&
           strncasecmp(path + length - strlen(extension), extension, strlen(extension)) == 0;
}

/* A log may start with a banner, and `tail` in the middle of a record. */
static bool has_record_second(struct input *input)
{
    struct input ahead;
    do {
        ahead = input_look_ahead(input, 2);
    } while (ahead.is_waiting);
    const char *text = NULL;
    size_t length = 0;
    struct error ignored;
    input_line(&ahead, &text, &length, &ignored);
    return input_line(&ahead, &text, &length, &ignored) == INPUT_ITEM &&
           strncmp(text, "{\"", 2) == 0;
}

enum format { FORMAT_CSV, FORMAT_JSON_LINES, FORMAT_JSON };

static enum format find_format(struct input *input, const char *path, bool has_given_header)
{
    const char *text = input->bytes.data + input->start;
    text += strspn(text, " \t\r\n");
    bool is_object = text[0] == '{';
    bool is_array = text[0] == '[';
    bool opens_records = is_array && strchr("{]", text[1 + strspn(text + 1, " \t\r\n")]) != NULL;
    if (has_extension(path, ".csv")) {
        return FORMAT_CSV;
    }
    if (has_extension(path, ".json") || opens_records) {
        return FORMAT_JSON;
    }
    if (is_object || has_extension(path, ".jsonl") || has_extension(path, ".ndjson") ||
        (!has_given_header && has_record_second(input))) {
        return FORMAT_JSON_LINES;
    }
    return is_array ? FORMAT_JSON : FORMAT_CSV;
}

void source_blame(const struct source *source, struct error *error)
{
    if (source->line > 0) {
        error_locate(error, "%s:%zu", source->input.name, source->line);
    } else {
        error_locate(error, "%s", source->input.name);
    }
}

bool source_open(struct source *source, const char *path, const struct arguments *arguments,
                 size_t longest_row, bool needs_labels, struct error *error)
{
    *source = (struct source){0};
    bool understood = columns_init(&source->columns, arguments, error);
    source->columns.needs_labels = needs_labels;
    if (!understood || !input_open(&source->input, path, longest_row, error)) {
        return false;
    }
    enum format format = find_format(&source->input, path, source->columns.header != NULL);
    if (format != FORMAT_CSV) {
        source->json = (struct json_reader){.input = &source->input,
                                            .records.columns = &source->columns,
                                            .one_a_line = format == FORMAT_JSON_LINES};
        return source->columns.header == NULL ||
               FAIL(error, ERROR_BAD_REQUEST, "%s: the file is JSON, and --header is for CSV",
                    source->input.name);
    }
    source->csv = csv_reader_new(&source->input, &source->columns, &source->line, error);
    if (source->csv == NULL) {
        source_blame(source, error);
    }
    return source->csv != NULL;
}

void source_close(struct source *source)
{
    for (size_t i = 0; i < source->unknown_ids.count; i++) {
        free(source->unknown_ids.items[i]);
    }
    free(source->unknown_ids.items);
    csv_reader_free(source->csv);
    json_reader_free(&source->json);
    suspects_free(&source->suspects);
    columns_free(&source->columns);
    input_close(&source->input);
    arena_free(&source->arena);
}

enum input_result source_next(struct source *source, struct situation *situation,
                              struct error *error)
{
    arena_reset(&source->arena);
    enum input_result result =
        source->csv != NULL
            ? csv_reader_next(source->csv, &source->arena, situation, &source->line, error)
            : json_reader_next(&source->json, &source->arena, situation, &source->line, error);
    if (result == INPUT_ITEM && source->csv != NULL &&
        !situation_compose(situation, &source->arena, error)) {
        result = INPUT_ERROR;
    }
    source->rows += result == INPUT_ITEM;
    if (result == INPUT_ITEM) {
        suspects_observe(&source->suspects, situation, &source->columns.warnings);
        columns_link_entities(&source->columns, &source->arena, situation);
    } else if (result == INPUT_END && !columns_check_labels(&source->columns, error)) {
        source->line = 0;
        result = INPUT_ERROR;
    }
    if (result == INPUT_ERROR) {
        source_blame(source, error);
    }
    return result;
}

void source_warn(struct source *source, const char *command)
{
    suspects_report(&source->suspects, &source->columns.warnings);
    warnings_print(&source->columns.warnings, command, source->input.name);
}

/* A situation may be blank, if its values are missing or lasting facts say all there is. Its row
 * then still has a place for them. */
bool source_is_bare(const struct source *source, const struct situation *situation)
{
    if (situation->id == NULL || situation->data.count + situation->fact_count > 0 ||
        (situation->has_time && situation->label == LABEL_NONE)) {
        return false;
    }
    return source->csv != NULL ? !csv_reader_has_fields(source->csv) : source->json.records.is_bare;
}

bool source_can_go_on(const struct source *source)
{
    return source->input.is_pipe && !source->input.is_broken && source->line > 0 &&
           (source->csv != NULL || source->json.one_a_line);
}

void source_list_unknown_id(struct source *source, const char *command, size_t line, const char *id)
{
    char shown[1024];
    snprintf(shown, sizeof shown, "%s", id);
    text_make_printable(shown);
    fprintf(stderr, "blpctl %s: %s:%zu: unknown id \"%s\"\n", command, source->input.name, line,
            shown);
    VEC_PUSH(&source->unknown_ids, mem_text(id));
}

void source_unknown_ids_to_json(const struct source *source, struct json *json)
{
    json_texts(json, "unknown_ids", source->unknown_ids.items, source->unknown_ids.count);
}

uint64_t situation_digest(const struct situation *situation)
{
    struct buffer bytes = {0};
    situation_encode(situation, &bytes);
    buffer_put(&bytes, (char)situation->label);
    uint64_t digest = hash_bytes(bytes.data, bytes.length);
    buffer_free(&bytes);
    return digest;
}

void source_identify(struct source *source, struct situation *situation)
{
    if (situation->id != NULL) {
        return;
    }
    const char *slash = strrchr(source->input.name, '/');
    /* A pipe has no name to tell one batch from the next, so its whole past does. */
    bool piped = strcmp(source->input.name, "stdin") == 0;
    source->digest = situation_digest(situation) ^ (piped ? hash_mix(source->digest) : 0);
    char id[320];
    /* Padding keeps a file's ids in order, and so their index compact. */
    snprintf(id, sizeof id, "%.255s:%09" PRIu64 ":%016" PRIx64,
             slash != NULL ? slash + 1 : source->input.name, source->rows, source->digest);
    text_make_printable(id);
    situation->id = arena_text(&source->arena, id, strlen(id));
}
