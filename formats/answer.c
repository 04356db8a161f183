#include "formats/answer.h"

#include "blp/print.h"

void posterior_to_json(struct json *json, const struct blp_answer *answer)
{
    struct buffer key = {0};
    json_begin_object(json, "posterior");
    for (size_t i = 0; i < answer->values.count; i++) {
        struct blp_term value = answer->values.items[i];
        buffer_truncate(&key, 0);
        blp_print_term(&key, value, NULL);
        json_number(json, value.kind == BLP_SYMBOL ? value.text : key.data,
                    answer->posterior.items[i]);
    }
    json_end_object(json);
    buffer_free(&key);
}

void reason_to_json(void *json, const struct blp_reason *reason)
{
    json_begin_object(json, NULL);
    json_text(json, "clause", reason->clause);
    json_number(json, "p", reason->probability);
    json_number(json, "log_odds", reason->share);
    json_end_object(json);
}

void explanation_to_json(struct json *json, const struct blp_query *query,
                         const struct blp_answer *answer)
{
    if (query->wants_reasons) {
        json_begin_array(json, "reasons");
        for (size_t i = 0; i < answer->reasons.count; i++) {
            reason_to_json(json, &answer->reasons.items[i]);
        }
        json_end_array(json);
    }
    if (query->wants_graphviz) {
        json_text(json, "graphviz", buffer_text(&answer->graphviz));
    }
}
