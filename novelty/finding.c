#include "novelty/finding.h"

#include <math.h>
#include <string.h>

#include "base/duration.h"
#include "base/hash.h"
#include "base/number.h"
#include "novelty/guide.h"

enum { LONGEST_SHOWN = 80 };

static struct usual_range usual_of(const struct finding *finding, enum comparison_basis basis)
{
    const struct marginal *marginal = finding->marginal;
    if (basis == BASIS_TRAFFIC) {
        return tails_usual(&marginal->tails);
    }
    struct group expected = basis == BASIS_GUIDE
                                ? guide_expect(&marginal->guide, finding->guide->number)
                                : (struct group){.level = marginal_level(marginal), .spread = 1};
    struct usual_range range =
        tails_usual(basis == BASIS_GUIDE ? &marginal->guide.residuals : &marginal->step_tails);
    return (struct usual_range){expected.level + expected.spread * range.low,
                                expected.level + expected.spread * range.high};
}

uint32_t finding_kind(const struct finding *finding, enum comparison_basis basis)
{
    const struct aspect *aspect = finding->aspect;
    struct usual_range usual = usual_of(finding, basis);
    uint64_t which = !aspect_is_code(aspect->kind) ? aspect->number > (usual.low + usual.high) / 2
                     : codes_find(&finding->marginal->codes, aspect->number) != NULL
                         ? (uint64_t)aspect->number
                         : 0;
    return (uint32_t)hash_mix((which << 32 | aspect->key) + basis) | 1;
}

/* With the digits that it takes to tell apart numbers so far from each other. */
static void put_rounded(struct buffer *out, double number, double distance)
{
    number_print(out,
                 distance > 0
                     ? number_round(number, (int)fmax(-15, fmin(15, 1 - floor(log10(distance)))))
                     : number);
}

static void put_range(struct buffer *out, struct usual_range range, double value)
{
    double gap = fmax(range.low - value, value - range.high);
    double width = range.high - range.low;
    double distance = gap > 0 ? fmin(width, 10 * gap) : width;
    put_rounded(out, range.low,
                width > 0 ? fmin(distance,
                                 range.low != 0 ? fmax(fabs(range.low), distance / 100) : distance)
                          : fabs(range.low) / 1000);
    if (width > 0) {
        buffer_puts(out, " to ");
        put_rounded(out, range.high, distance);
    }
}

/* Text is neither escaped nor cut short, so that an erasure finds a name in it. */
static void put_field(struct buffer *out, const struct aspect *field)
{
    buffer_printf(out, "%s is ", field->name);
    if (field->value.kind == BLP_NUMBER) {
        number_print(out, field->value.number);
    } else {
        size_t length = strlen(field->value.text);
        buffer_puts(out, length == 0              ? "empty"
                         : length > LONGEST_SHOWN ? "a long text"
                                                  : field->value.text);
    }
}

static void describe_code(struct buffer *out, const struct finding *finding)
{
    const struct code_count *seen = codes_find(&finding->marginal->codes, finding->aspect->number);
    put_field(out, finding->aspect);
    if (seen == NULL) {
        buffer_puts(out, " (hardly ever seen)");
    } else {
        buffer_printf(out, " (seen in %.1f%% of traffic)", 100 * seen->share);
    }
}

static void describe_behaviour(struct buffer *out, const struct finding *finding)
{
    const struct aspect *aspect = finding->aspect;
    double most = tails_usual(&finding->marginal->tails).high;
    switch (aspect->kind) {
    case ASPECT_OWN_LEVEL:
        put_field(out, aspect->field);
        buffer_printf(out, " (this %s is usually at ", aspect->name);
        put_range(out, (struct usual_range){aspect->low, aspect->high}, aspect->field->number);
        break;
    case ASPECT_OWN_CODE:
        put_field(out, aspect->field);
        buffer_printf(out, " (new for this %s", aspect->name);
        break;
    case ASPECT_BURST:
        buffer_printf(out, "this %s has had %.0f events in ", aspect->name, aspect->number);
        duration_describe(out, aspect->seconds);
        buffer_printf(out, " (usually at most %.0f", most);
        break;
    case ASPECT_SILENCE:
        buffer_printf(out, "this %s was silent for ", aspect->name);
        duration_describe(out, aspect->number * aspect->seconds);
        buffer_puts(out, " (its usual gap is ");
        duration_describe(out, aspect->seconds);
        break;
    default:
        buffer_printf(out, "this %s has moved at ", aspect->name);
        put_rounded(out, aspect->number, aspect->number);
        buffer_puts(out, " m/s (usually at most ");
        put_rounded(out, most, most);
        break;
    }
    buffer_put(out, ')');
}

void finding_describe(struct buffer *out, const struct finding *finding,
                      enum comparison_basis basis)
{
    const struct aspect *aspect = finding->aspect;
    if (aspect_is_behaviour(aspect->kind)) {
        describe_behaviour(out, finding);
        return;
    }
    if (aspect->kind == ASPECT_CODE) {
        describe_code(out, finding);
        return;
    }
    if (aspect->kind == ASPECT_LENGTH) {
        buffer_printf(out, "the number of items in %s is %.0f", aspect->name, aspect->number);
    } else {
        put_field(out, aspect);
    }
    buffer_puts(out, basis == BASIS_RECENT ? " (the latest readings suggest " : " (usually ");
    put_range(out, usual_of(finding, basis), aspect->number);
    if (basis == BASIS_GUIDE) {
        buffer_puts(out, " where ");
        put_field(out, finding->guide);
    }
    buffer_put(out, ')');
}

static double share_known(const struct marginal *marginal, size_t rows)
{
    size_t known = 0;
    for (size_t row = 0; row < rows; row++) {
        known += isnan(marginal->values[row]) ? 0 : 1;
    }
    return (double)known / (double)rows;
}

/* It names the field whose presence is the rarest, or else whose absence is. */
void finding_describe_shape(struct buffer *out, const struct finding *findings, size_t count,
                            struct aspects aspects, size_t rows)
{
    const char *name = NULL;
    const struct aspect *present = NULL;
    double rarest = 0.5;
    for (size_t i = 0; i < aspects.count && rarest > 0; i++) {
        size_t at = 0;
        while (at < count && findings[at].marginal->key != aspects.items[i].key) {
            at++;
        }
        double share = aspects.items[i].kind > ASPECT_CODE ? 1
                       : at < count ? share_known(findings[at].marginal, rows)
                                    : 0;
        present = share < rarest ? &aspects.items[i] : present;
        rarest = fmin(rarest, share);
    }
    for (size_t i = 0; i < count; i++) {
        if (findings[i].aspect == NULL && findings[i].marginal->kind <= ASPECT_CODE) {
            double share = 1 - share_known(findings[i].marginal, rows);
            name = share < rarest ? findings[i].marginal->name : name;
            rarest = fmin(rarest, share);
        }
    }
    if (name != NULL) {
        buffer_printf(out, "%s is missing", name);
    } else if (present != NULL) {
        put_field(out, present);
        buffer_printf(out, " (it seldom has %s there)",
                      present->kind == ASPECT_NUMBER ? "a number" : "text");
    } else {
        buffer_puts(out, "its mix of fields is rare");
    }
}
