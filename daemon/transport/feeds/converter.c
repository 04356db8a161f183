#include "daemon/transport/feeds/converter.h"

#include "base/text.h"
#include "formats/files/json.h"
#include "formats/situation.h"

bool converter_init(struct converter *converter, const struct feed_config *config,
                    struct error *error)
{
    const struct argument options[] = {
        {"id", config->id},
        {"time", config->time},
        {"label", config->label},
        {"positive", config->positive},
        {"negative", config->negative},
        {"ignore", config->ignore},
        {"category", config->category},
        {"entity", config->entity},
        {"dates", config->dates},
        {"time-format", config->time_format},
    };
    struct arguments arguments = {0};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (options[i].value[0] != '\0') {
            VEC_PUSH(&arguments.options, options[i]);
        }
    }
    *converter = (struct converter){config, .records.columns = &converter->columns};
    bool good = columns_init_feed(&converter->columns, &arguments, error);
    converter->given_order = converter->columns.date_order;
    arguments_free(&arguments);
    return good || FAIL_AT(error, FEEDS_PREFIX "%s", config->name);
}

void converter_free(struct converter *converter)
{
    columns_free(&converter->columns);
    record_reader_free(&converter->records);
    arena_free(&converter->arena);
}

static cJSON *parse(struct converter *converter, struct buffer *payload, struct error *error)
{
    buffer_consume(payload, text_bom_bytes(payload->data, payload->length));
    if (payload->length == 0) {
        error_set(error, ERROR_BAD_JSON, "the message is empty");
        return NULL;
    }
    return json_parse_leniently(payload, &converter->arena, error);
}

/* Without an id, a message that the broker delivers again could not be told from a new one. */
static bool check_id(const struct feed_config *config, const struct situation *situation,
                     struct error *error)
{
    bool may_lack = config->op == FEED_SCORE && config->id[0] == '\0';
    return situation->id != NULL || may_lack ||
           FAIL(error, ERROR_BAD_REQUEST,
                "the record has no id in \"%.200s\" (" FEEDS_PREFIX "%s.id)",
                config->id[0] != '\0' ? config->id : "id", config->name);
}

static void write_label(struct json *json, const cJSON *record, const struct situation *situation)
{
    static const char *const remarks[] = {"by", "note"};
    json_text(json, "id", situation->id);
    label_to_json(json, "label", situation->label);
    for (size_t i = 0; i < COUNT_OF(remarks); i++) {
        const cJSON *remark = json_member(record, remarks[i]);
        if (cJSON_IsString(remark)) {
            json_text(json, remarks[i], remark->valuestring);
        }
    }
}

static void write_request(struct converter *converter, const cJSON *record,
                          struct situation *situation, struct buffer *request)
{
    const struct feed_config *config = converter->config;
    struct json json = {.out = request};
    json_begin_object(&json, NULL);
    json_text(&json, "op", FEED_OP_NAMES[config->op]);
    if (config->detector[0] != '\0') {
        json_text(&json, "detector", config->detector);
    }
    bool is_bare = converter->records.is_bare && situation->data.count + situation->fact_count == 0;
    if (config->op == FEED_LABEL || (config->op == FEED_LEARN && is_bare)) {
        write_label(&json, record, situation);
    } else {
        columns_link_entities(&converter->columns, &converter->arena, situation);
        if (config->op == FEED_LEARN) {
            situation_to_json(&json, situation);
        } else {
            situation->label = LABEL_NONE;
        }
    }
    json_end_object(&json);
}

bool converter_apply(struct converter *converter, struct buffer *payload, struct buffer *request,
                     struct situation *situation, struct error *error)
{
    const struct feed_config *config = converter->config;
    /* A file's rows settle how its times are read, but one stray message must not. */
    converter->columns.date_order = converter->given_order;
    converter->columns.has_timed = converter->columns.times_are_counts = false;
    arena_reset(&converter->arena);

    *situation = situation_empty();
    cJSON *record = parse(converter, payload, error);
    /* Only the protocol's own spelling withdraws a label. A null elsewhere is a result to come. */
    bool withdraws = config->op == FEED_LABEL && config->label[0] == '\0' &&
                     cJSON_IsObject(record) &&
                     cJSON_IsNull(cJSON_GetObjectItemCaseSensitive(record, "label"));
    bool good = record != NULL &&
                record_read(&converter->records, record, &converter->arena, situation, error) &&
                check_id(config, situation, error);
    if (good && config->op != FEED_SCORE && situation->label == LABEL_NONE && !withdraws) {
        return FAIL(error, ERROR_BAD_REQUEST,
                    "the record has no label in \"%.200s\" (" FEEDS_PREFIX "%s.label)",
                    config->label[0] != '\0' ? config->label : "label", config->name);
    }
    if (good) {
        write_request(converter, record, situation, request);
    }
    return good;
}
