#include "novelty/score.h"

#include <string.h>

#include "novelty/guide.h"

/* A field is compared in many ways, and the small surprises of all but the first would be noise. */
static const double FURTHER_FROM = 3.5;
/* Surprise beyond this counts so many times more, or one wild field would be lost among many tame
 * ones. */
static const double WILD_FROM = 7;
static const double WILD_FACTOR = 2;

/* A number that nearly always beats its entity's record is that entity's counter. */
static const double COUNTER_DRIFT = 0.8;

/* A cause is named if it has this share of the first one's surprise, and so many nats. */
static const double NAMED_SHARE = 0.5, NAMED_NATS = 2.5;
enum { MOST_NAMED = 3 };
/* What adds so much may be why an observation was picked. */
static const double SUBJECT_NATS = 0.5;

size_t norms_place(const struct norms *norms, uint32_t key)
{
    size_t place = 0;
    for (size_t count = norms->count; count > 1; count -= count / 2) {
        place += norms->keys[place + count / 2] <= key ? count / 2 : 0;
    }
    return place + (norms->count > 0 && norms->keys[place] < key);
}

static struct finding *find(const struct norms *norms, struct finding *findings, uint32_t key)
{
    size_t place = norms_place(norms, key);
    return place < norms->count && norms->keys[place] == key ? &findings[place] : NULL;
}

static void compare_further(const struct norms *norms, struct finding *findings,
                            struct finding *finding)
{
    const struct marginal *marginal = finding->marginal;
    const struct aspect *aspect = finding->aspect;
    const struct finding *other =
        marginal->guide.key != 0 ? find(norms, findings, marginal->guide.key) : NULL;
    if (other != NULL && other->aspect != NULL) {
        struct group expected = guide_expect(&marginal->guide, other->aspect->number);
        double residual = (aspect->number - expected.level) / expected.spread;
        finding->guide = other->aspect;
        finding->surprises[BASIS_GUIDE] =
            isnan(residual) ? 0 : tails_surprise(&marginal->guide.residuals, residual);
    }
    double step = marginal->is_smooth ? aspect->number - marginal_level(marginal) : NAN;
    finding->surprises[BASIS_RECENT] =
        isnan(step) ? 0 : tails_surprise(&marginal->step_tails, step);

    struct finding *field =
        aspect->field != NULL ? find(norms, findings, aspect->field->key) : NULL;
    if (field != NULL && aspect->kind == ASPECT_OWN_LEVEL && marginal->drift > COUNTER_DRIFT) {
        field->weight = 0;
    }
}

struct finding *findings_of(const struct norms *norms, struct aspects aspects, struct arena *arena)
{
    struct finding *findings = arena_alloc(arena, norms->count, sizeof *findings);
    for (size_t i = 0; i < norms->count; i++) {
        findings[i].marginal = norms->marginals[i];
    }
    for (size_t i = 0; i < aspects.count; i++) {
        const struct aspect *aspect = &aspects.items[i];
        struct finding *finding = find(norms, findings, aspect->key);
        if (finding == NULL || finding->marginal->kind != aspect->kind) {
            continue;
        }
        const struct marginal *marginal = finding->marginal;
        double surprise = marginal->is_fitted ? marginal_surprise(marginal, aspect->number) : 0;
        if (finding->aspect == NULL || surprise > finding->surprises[BASIS_TRAFFIC]) {
            finding->aspect = aspect;
            finding->surprises[BASIS_TRAFFIC] = surprise;
            finding->weight = marginal->is_fitted ? marginal_weight(marginal) : 0;
        }
    }
    for (size_t i = 0; i < norms->count; i++) {
        if (findings[i].aspect != NULL && findings[i].marginal->is_fitted) {
            compare_further(norms, findings, &findings[i]);
        }
    }
    for (size_t i = 0; i < norms->count; i++) {
        const struct aspect *aspect = findings[i].aspect;
        const struct finding *field = aspect != NULL && aspect->field != NULL
                                          ? find(norms, findings, aspect->field->key)
                                          : NULL;
        findings[i].weight *= field != NULL ? field->weight : 1;
    }
    return findings;
}

static double part_of(const struct finding *finding, enum comparison_basis basis)
{
    double surprise = finding->surprises[basis];
    double part = basis == BASIS_TRAFFIC && !aspect_is_behaviour(finding->marginal->kind)
                      ? surprise - finding->marginal->mean_surprise
                  : surprise > FURTHER_FROM ? surprise - FURTHER_FROM
                                            : 0;
    return finding->weight *
           (part + (surprise > WILD_FROM ? WILD_FACTOR * (surprise - WILD_FROM) : 0));
}

double findings_score(const struct finding *findings, size_t count)
{
    double score = 0;
    bool is_known = false;
    for (size_t i = 0; i < count; i++) {
        is_known = is_known || findings[i].marginal->is_fitted;
        for (enum comparison_basis basis = 0; findings[i].weight > 0 && basis < BASES; basis++) {
            score += part_of(&findings[i], basis);
        }
    }
    return is_known ? score : NAN;
}

struct cause {
    const struct finding *finding;
    enum comparison_basis basis;
    double part;
};

static const struct aspect *subject_of(const struct finding *finding)
{
    return finding->aspect->field != NULL ? finding->aspect->field : finding->aspect;
}

/* Each field and each role is named once, and a pair that is at odds once for both. */
static bool is_named(const struct cause *cause, const struct cause *named, size_t count)
{
    bool is = false;
    for (size_t i = 0; i < count; i++) {
        is = is ||
             strcmp(subject_of(named[i].finding)->name, subject_of(cause->finding)->name) == 0 ||
             (cause->basis == BASIS_GUIDE && cause->finding->guide == subject_of(named[i].finding));
    }
    return is;
}

/* A comparison with the traffic is the plainest, so another must be clearly more surprising, and is
 * not given for a value that is wild by itself. */
static struct cause next_cause(const struct finding *findings, size_t count,
                               const struct cause *named, size_t named_count)
{
    struct cause best = {0};
    for (size_t i = 0; i < count; i++) {
        for (enum comparison_basis basis = 0; findings[i].weight > 0 && basis < BASES; basis++) {
            bool is_plain = basis == BASIS_TRAFFIC && findings[i].aspect->field == NULL;
            struct cause cause = {&findings[i], basis,
                                  part_of(&findings[i], basis) / (is_plain ? 1 : 2)};
            best = cause.part > best.part && !is_named(&cause, named, named_count) ? cause : best;
        }
    }
    for (size_t i = 0; best.finding != NULL && i < count; i++) {
        if (findings[i].aspect == subject_of(best.finding) &&
            findings[i].surprises[BASIS_TRAFFIC] > WILD_FROM) {
            return (struct cause){&findings[i], BASIS_TRAFFIC, best.part};
        }
    }
    return best;
}

static uint64_t subjects_of(const struct finding *findings, size_t count)
{
    uint64_t subjects = 0;
    for (size_t i = 0; i < count; i++) {
        for (enum comparison_basis basis = 0; findings[i].weight > 0 && basis < BASES; basis++) {
            subjects |= part_of(&findings[i], basis) > SUBJECT_NATS
                            ? novelty_subject_bits(subject_of(&findings[i])->name_hash)
                            : 0;
        }
    }
    return subjects;
}

void findings_explain(const struct norms *norms, const struct finding *findings,
                      struct aspects aspects, struct novelty *novelty, struct arena *arena)
{
    struct cause named[MOST_NAMED];
    size_t count = 0;
    for (; count < MOST_NAMED; count++) {
        named[count] = next_cause(findings, norms->count, named, count);
        if (named[count].finding == NULL ||
            (count > 0 && named[count].part < fmax(NAMED_NATS, NAMED_SHARE * named[0].part))) {
            break;
        }
    }
    struct buffer words = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_puts(&words, i == 0 ? "" : i + 1 < count ? ", " : ", and ");
        if (named[i].finding->aspect->kind == ASPECT_SHAPE) {
            finding_describe_shape(&words, findings, norms->count, aspects, norms_rows(norms));
        } else {
            finding_describe(&words, named[i].finding, named[i].basis);
        }
    }
    if (count > 0) {
        novelty->kind = finding_kind(named[0].finding, named[0].basis);
        novelty->subjects = subjects_of(findings, norms->count);
        novelty->words = arena_text(arena, words.data, words.length);
    }
    buffer_free(&words);
}
