#include "features/history.h"
#include "tests/unit/support.h"

static void record(struct entity_history *history, const char *role, double id, enum label label,
                   bool by_role)
{
    static uint64_t now;
    struct datum key = {"id", DATUM_VALUE, .value = blp_number(id)};
    struct datum object = {role, DATUM_OBJECT, .items = &key, .count = 1};
    struct situation situation = {.label = label,
                                  .data = {NULL, DATUM_OBJECT, .items = &object, .count = 1}};
    history_record(history, &situation, LABEL_NONE, ++now, by_role);
}

static int times_seen(const struct entity_history *history, const char *role, double id)
{
    struct arena arena = {0};
    struct blp_fact facts[HISTORY_FACTS];
    size_t count =
        history_state(history, &(struct entity){.role = role, .id = blp_number(id)}, &arena, facts);
    arena_free(&arena);
    return (int)facts[count - 1].value.number;
}

static void one_off_ids_push_out_only_their_like(void **state)
{
    (void)state;
    struct entity_history history = {0};
    for (int id = 0; id < 3000; id++) {
        record(&history, "sender", id, id % 3 == 0 ? LABEL_NORMAL : LABEL_ANOMALY, true);
        if (id % 3 != 2) {
            record(&history, "sender", id, LABEL_NORMAL, true);
        }
    }
    for (int id = 0; id < 600000; id++) {
        record(&history, "parcel", 1e6 + id, id % 20 == 0 ? LABEL_ANOMALY : LABEL_NORMAL, true);
    }
    assert_int_equal(history_count(&history), 262144);
    int lost = 0;
    for (int id = 0; id < 3000; id++) {
        assert_true(id % 3 == 2 || times_seen(&history, "sender", id) == 2);
        lost += times_seen(&history, "sender", id) == 0;
    }
    assert_true(lost < 100);
    history_release(&history);
}

static void a_table_full_of_regulars_still_admits_newcomers(void **state)
{
    (void)state;
    struct entity_history history = {0};
    for (int id = 0; id < 400000; id++) {
        record(&history, "sender", id, LABEL_ANOMALY, true);
        record(&history, "sender", id, LABEL_ANOMALY, true);
    }
    for (int i = 0; i < 6000; i++) {
        record(&history, "sender", 1e6 + i % 2000, LABEL_NORMAL, true);
    }
    for (int id = 0; id < 2000; id++) {
        assert_int_equal(times_seen(&history, "sender", 1e6 + id), 3);
    }
    history_release(&history);
}

static void each_role_goes_on_from_a_history_without_roles(void **state)
{
    (void)state;
    struct entity_history history = {0};
    record(&history, "buyer", 1, LABEL_NORMAL, false);
    record(&history, "shop", 1, LABEL_NORMAL, false);
    record(&history, "shop", 1, LABEL_NORMAL, true);
    record(&history, "buyer", 1, LABEL_NORMAL, false); /* a decision that was still open */
    assert_int_equal(times_seen(&history, "buyer", 1), 3);
    assert_int_equal(times_seen(&history, "shop", 1), 4);
    history_forget(&history, "1");
    assert_int_equal(history_count(&history), 0);
    history_release(&history);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_off_ids_push_out_only_their_like),
        cmocka_unit_test(a_table_full_of_regulars_still_admits_newcomers),
        cmocka_unit_test(each_role_goes_on_from_a_history_without_roles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
