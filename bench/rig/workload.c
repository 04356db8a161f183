#include "bench/rig/workload.h"

#include <math.h>

#include "base/number.h"

enum { POOL_SIZE = 1 << 16 };

static const struct field {
    const char *name;
    const char *prefix; /* of a category's values; NULL for a number */
    unsigned range;     /* how many values, or the largest */
    int places;
    double effect; /* on the log-odds, when the value is in the top of its range */
} FIELDS[] = {
    {"origin", "C", 40, 0, 2.0},     {"weight", NULL, 30000, 1, 1.5}, {"port", "P", 12, 0, 1.0},
    {"value", NULL, 90000, 2, -1.5}, {"mode", "m", 4, 0, 0.8},        {"items", NULL, 500, 0, 1.0},
    {"hs", "h", 200, 0, 0},          {"tax", NULL, 30, 1, 0},         {"carrier", "k", 60, 0, 0},
    {"days", NULL, 60, 0, 0},        {"seal", "s", 2, 0, 0},          {"temp", NULL, 40, 2, 0},
    {"broker", "b", 300, 0, 0},      {"volume", NULL, 80, 3, 0},      {"pay", "t", 6, 0, 0},
    {"hour", NULL, 24, 0, 0},        {"flag", "F", 25, 0, 0},         {"freight", NULL, 5000, 2, 0},
    {"lane", "L", 8, 0, 0},          {"age", NULL, 20, 1, 0},
};

static struct shipment make_shipment(size_t fields, struct random *random)
{
    struct buffer data = {0};
    double log_odds = -3.5;
    for (size_t i = 0; i < fields; i++) {
        const struct field *field = &FIELDS[i % COUNT_OF(FIELDS)];
        double level = random_unit(random);
        buffer_puts(&data, i == 0 ? "{\"" : ",\"");
        buffer_puts(&data, field->name);
        if (i >= COUNT_OF(FIELDS)) {
            number_print_whole(&data, i / COUNT_OF(FIELDS));
        } else if (level >= 0.75) {
            log_odds += field->effect;
        }
        if (field->prefix != NULL) {
            buffer_printf(&data, "\":\"%s%u\"", field->prefix, (unsigned)(level * field->range));
        } else {
            buffer_puts(&data, "\":");
            number_print(&data, number_round(level * field->range, field->places));
        }
    }
    buffer_put(&data, '}');
    return (struct shipment){buffer_take(&data), 1 / (1 + exp(-log_odds))};
}

struct workload workload_new(size_t fields, uint64_t seed)
{
    struct workload workload = {.random = random_seeded(seed)};
    struct random random = random_seeded(0);
    for (size_t i = 0; i < POOL_SIZE; i++) {
        VEC_PUSH(&workload.pool, make_shipment(fields, &random));
    }
    return workload;
}

void workload_free(struct workload *workload)
{
    for (size_t i = 0; i < workload->pool.count; i++) {
        free(workload->pool.items[i].data);
    }
    free(workload->pool.items);
    buffer_free(&workload->scratch);
}

static const struct shipment *draw(struct workload *workload)
{
    return &workload->pool.items[random_below(&workload->random, POOL_SIZE)];
}

static void put_id(struct workload *workload, struct buffer *out)
{
    char digits[16];
    uint64_t bits = random_next(&workload->random);
    for (size_t i = 0; i < sizeof digits; i++, bits >>= 4) {
        digits[i] = "0123456789abcdef"[bits & 15];
    }
    buffer_puts(out, "\"id\":\"");
    buffer_append(out, digits, sizeof digits);
    buffer_puts(out, "\",");
}

static void end_with_data(const struct shipment *shipment, struct buffer *out)
{
    buffer_puts(out, "\"data\":");
    buffer_puts(out, shipment->data);
    buffer_puts(out, "}\n");
}

void write_score(struct workload *workload, struct buffer *out)
{
    buffer_puts(out, "{\"op\":\"score\",");
    end_with_data(draw(workload), out);
}

void write_score_with_id(struct workload *workload, struct buffer *out)
{
    buffer_puts(out, "{\"op\":\"score\",");
    put_id(workload, out);
    end_with_data(draw(workload), out);
}

void write_learn(struct workload *workload, struct buffer *out)
{
    const struct shipment *shipment = draw(workload);
    buffer_puts(out, "{\"op\":\"learn\",");
    put_id(workload, out);
    buffer_puts(out, random_unit(&workload->random) < shipment->risk ? "\"label\":true,"
                                                                     : "\"label\":false,");
    end_with_data(shipment, out);
}

void write_sync(struct workload *workload, struct buffer *out)
{
    (void)workload;
    buffer_puts(out, "{\"op\":\"sync\"}\n");
}

void write_xadd(struct workload *workload, struct buffer *out)
{
    struct buffer *line = &workload->scratch;
    buffer_truncate(line, 0);
    write_learn(workload, line);
    buffer_puts(out, "*5\r\n$4\r\nXADD\r\n$3\r\nlog\r\n$1\r\n*\r\n$4\r\nline\r\n$");
    number_print_whole(out, line->length);
    buffer_puts(out, "\r\n");
    buffer_append(out, line->data, line->length);
    buffer_puts(out, "\r\n");
}

void write_set(struct workload *workload, struct buffer *out)
{
    (void)workload;
    buffer_puts(out, "*3\r\n$3\r\nSET\r\n$1\r\np\r\n$6\r\n0.0512\r\n");
}

void write_get(struct workload *workload, struct buffer *out)
{
    (void)workload;
    buffer_puts(out, "*2\r\n$3\r\nGET\r\n$1\r\np\r\n");
}
