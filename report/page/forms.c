#include "report/page/forms.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>

#include "base/number.h"
#include "base/text.h"
#include "report/page/html.h"
#include "report/service.h"
#include "report/words.h"

static const char *text_of(const cJSON *value)
{
    return value != NULL && cJSON_IsString(value) && value->valuestring != NULL ? value->valuestring
                                                                                : "";
}

static void write_plain(struct buffer *out, const cJSON *value)
{
    if (isfinite(cJSON_GetNumberValue(value))) {
        number_print(out, cJSON_GetNumberValue(value));
    } else {
        html(out, "{t}",
             cJSON_IsTrue(value)    ? "true"
             : cJSON_IsFalse(value) ? "false"
                                    : text_of(value));
    }
}

static void write_share(struct buffer *out, const cJSON *value)
{
    if (isfinite(cJSON_GetNumberValue(value))) {
        words_for_share(out, cJSON_GetNumberValue(value));
    } else {
        buffer_puts(out, "–");
    }
}

static void write_factor(struct buffer *out, double factor)
{
    html(out, "{t}{g}",
         isnan(factor) ? ""
         : factor >= 1 ? "▲ × "
                       : "▽ ÷ ",
         factor >= 1 ? factor : 1 / factor);
}

static void write_odds(struct buffer *out, const cJSON *value)
{
    write_factor(out, cJSON_GetNumberValue(value));
}

static void write_log_odds(struct buffer *out, const cJSON *value)
{
    write_factor(out, exp(cJSON_GetNumberValue(value)));
}

static void write_time(struct buffer *out, const cJSON *value)
{
    char day[16];
    char minute[8];
    if (sscanf(text_of(value), "%10sT%5s", day, minute) == 2) {
        html(out, "<time>{t} {t} UTC</time>", day, minute);
    }
}

static void write_code(struct buffer *out, const cJSON *value)
{
    char *copy = mem_text(text_of(value));
    bool is_code = false;
    for (char *rest = copy, *part; (part = strsep(&rest, "`")) != NULL; is_code = !is_code) {
        html(out, is_code ? "<code>{t}</code>" : "{t}", part);
    }
    free(copy);
}

static void write_url(struct buffer *out, const cJSON *value)
{
    html_query_value(out, text_of(value));
}

static void write_fault(struct buffer *out, const cJSON *value)
{
    int fault = text_find(FIELD_FAULT_NAMES, text_of(value));
    html(out, "{t}", fault_words(fault > 0 ? (enum field_fault)fault : FIELD_FROZEN));
}

void form_write(struct buffer *out, const char *form, const cJSON *value)
{
    static const struct {
        const char *name;
        void (*write)(struct buffer *out, const cJSON *value);
    } forms[] = {{"", write_plain},    {"share", write_share},       {"odds", write_odds},
                 {"time", write_time}, {"log_odds", write_log_odds}, {"code", write_code},
                 {"url", write_url},   {"fault", write_fault}};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (strcmp(forms[i].name, form) == 0) {
            forms[i].write(out, value);
            return;
        }
    }
    assert(strlen(form) == 1 && strchr("npgic", form[0]) != NULL);
    html(out, (const char[]){'{', form[0], '}', '\0'}, cJSON_GetNumberValue(value));
}
