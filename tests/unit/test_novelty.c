#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "base/sort.h"
#include "novelty/norms.h"
#include "tests/unit/support.h"

enum { VALUES = 1000 };

static void a_rank_is_the_share_of_the_latest_scores_that_are_lower(void **state)
{
    (void)state;
    enum { SCORES = 3 * RANKED };
    struct random random = random_seeded(1);
    struct ranks *ranks = mem_alloc(1, sizeof *ranks);
    uint16_t *bins = mem_alloc(SCORES, sizeof *bins);
    for (size_t i = 0; i < SCORES; i++) {
        bins[i] = ranks_bin(40 * random_unit(&random) - 10);
        if (i > 200 && i % 97 == 0) {
            size_t count = i / 2 < RANKED ? i / 2 : RANKED;
            size_t lower = 0;
            for (size_t j = i - count; j < i; j++) {
                lower += bins[j] < bins[i];
            }
            assert_true(ranks_below(ranks, bins[i]) == (double)lower / (double)count);
        }
        ranks_add(ranks, bins[i]);
    }
    free(bins);
    free(ranks);
}

static void surprise_follows_the_ranks_and_grows_outwards(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 30; seed++) {
        struct random random = random_seeded(seed);
        double values[VALUES];
        for (size_t i = 0; i < VALUES; i++) {
            double value = -log1p(-random_unit(&random));
            values[i] = seed % 3 == 0 ? value : seed % 3 == 1 ? exp(2 * value) : floor(value);
        }
        sort_doubles(values, VALUES);
        struct tails tails;
        tails_fit(&tails, values, VALUES);
        double before = 0;
        for (size_t i = VALUES * 7 / 10; i < VALUES; i++) {
            if (values[i] > values[i - 1]) {
                double surprise = tails_surprise(&tails, values[i]);
                assert_true(i > VALUES * 95 / 100 ||
                            fabs(surprise - log((double)VALUES / (double)(VALUES - i))) < 0.45);
                assert_true(surprise >= before - 1e-6);
                before = surprise;
            }
        }
        assert_true(tails_surprise(&tails, 10 * values[VALUES - 1]) > before + 2);
    }
}

static const uint32_t RARE_CODE = 0x5eed1e55;
static const double PHONE = 46701234567;

static struct novelty observe(struct norms *norms, struct random *random, bool is_odd)
{
    struct arena arena = {0};
    double code = is_odd ? RARE_CODE : (double)random_below(random, 3);
    double number = is_odd ? PHONE : 10 * code + random_unit(random);
    struct aspect items[] = {
        {ASPECT_CODE, 1, code, .name = "kind", .value = blp_symbol("some")},
        {ASPECT_NUMBER, 3, number, .name = "size", .value = blp_number(number)}};
    struct judgement judgement = norms_judge(norms, (struct aspects){items, 2}, 0.9, &arena);
    norms_enter(norms, &judgement);
    arena_free(&arena);
    return judgement.novelty;
}

static struct buffer saved(struct norms *norms)
{
    struct buffer bytes = {0};
    struct archive archive = archive_saver(&bytes);
    norms_archive(&archive, norms);
    return bytes;
}

static void norms_that_are_loaded_go_on_alike(void **state)
{
    (void)state;
    struct norms *norms = mem_alloc(2, sizeof *norms);
    struct random random = random_seeded(2);
    for (size_t i = 0; i < 10000; i++) {
        if (i % 1111 == 0) {
            struct buffer bytes = saved(&norms[0]);
            struct archive archive = archive_loader(bytes.data, bytes.length);
            norms_free(&norms[1]);
            memset(&norms[1], 0, sizeof *norms);
            norms_archive(&archive, &norms[1]);
            assert_true(!archive.failed && archive.remaining == 0);
            buffer_free(&bytes);
        }
        struct random same = random;
        struct novelty left = observe(&norms[0], &random, i % 500 == 0);
        struct novelty right = observe(&norms[1], &same, i % 500 == 0);
        assert_true(left.share == right.share && left.kind == right.kind);
        assert_true(i < 200 || left.is_known);
    }
    norms_free(&norms[0]);
    norms_free(&norms[1]);
    free(norms);
}

static size_t traces_in(struct norms *norms)
{
    struct buffer bytes = saved(norms);
    const double numbers[] = {RARE_CODE, PHONE};
    size_t traces = memmem(bytes.data, bytes.length, &RARE_CODE, sizeof RARE_CODE) != NULL;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        traces += memmem(bytes.data, bytes.length, &numbers[i], sizeof *numbers) != NULL;
    }
    buffer_free(&bytes);
    return traces;
}

static void a_name_that_is_forgotten_leaves_no_hash_or_number(void **state)
{
    (void)state;
    struct norms *norms = mem_alloc(1, sizeof *norms);
    struct random random = random_seeded(3);
    for (size_t i = 0; i <= 1000; i++) {
        observe(norms, &random, i % 20 == 0);
    }
    assert_int_equal(traces_in(norms), 3);
    struct erasure erasure = erasure_of("46701234567", 1);
    norms_forget(norms, &erasure, (uint32_t[]){RARE_CODE, RARE_CODE});
    assert_int_equal(traces_in(norms), 0);
    norms_free(norms);
    free(norms);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rank_is_the_share_of_the_latest_scores_that_are_lower),
        cmocka_unit_test(surprise_follows_the_ranks_and_grows_outwards),
        cmocka_unit_test(norms_that_are_loaded_go_on_alike),
        cmocka_unit_test(a_name_that_is_forgotten_leaves_no_hash_or_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
