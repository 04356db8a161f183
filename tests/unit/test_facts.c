/* The fact store and its shared states, against plain lists. */
#include "tests/unit/support.h"

#include <pthread.h>

enum { MOST_ARITY = 3, PREDICATES = 3, MOST_FACTS = 4000 };

struct item {
    size_t predicate, arity, args[MOST_ARITY], value;
};

struct list {
    struct item items[MOST_FACTS];
    size_t count;
};

/* Names and numbers, with `true` for 0. */
static struct blp_term term_of(size_t number, struct arena *arena)
{
    char text[24];
    size_t length = (size_t)snprintf(text, sizeof text, "n%zu", number);
    return number == 0       ? blp_boolean(true)
           : number % 5 == 4 ? blp_number((double)number)
                             : blp_symbol(arena_text(arena, text, length));
}

static struct blp_fact fact_of(const struct item *item, struct arena *arena)
{
    struct blp_term *args = arena_alloc(arena, item->arity, sizeof *args);
    for (size_t i = 0; i < item->arity; i++) {
        args[i] = term_of(item->args[i], arena);
    }
    return (struct blp_fact){{term_of(item->predicate, arena), args, item->arity},
                             term_of(item->value, arena)};
}

static struct item draw(struct random *random, size_t constants)
{
    struct item item = {.predicate = random_below(random, PREDICATES)};
    item.arity = random_below(random, MOST_ARITY + 1);
    item.value = random_below(random, 3);
    for (size_t i = 0; i < item.arity; i++) {
        item.args[i] = random_below(random, constants);
    }
    return item;
}

static size_t find(const struct list *list, const struct item *item)
{
    size_t at = 0;
    while (at < list->count && memcmp(&list->items[at], item, offsetof(struct item, value)) != 0) {
        at++;
    }
    return at;
}

static bool change_list(struct list *list, struct item item, bool retract)
{
    size_t at = find(list, &item);
    bool same = at < list->count && list->items[at].value == item.value;
    if (!retract) {
        list->count += at == list->count;
        list->items[at] = item;
        return !same;
    }
    bool goes = same || (at < list->count && item.value == 0);
    if (goes) {
        mem_remove(list->items, &list->count, at, sizeof item);
    }
    return goes;
}

static void assert_fact(const struct blp_fact *fact, struct blp_fact expected)
{
    assert_true(fact != NULL && blp_atom_equal(&fact->atom, &expected.atom) &&
                blp_term_equal(fact->value, expected.value));
}

static void check_order(const struct blp_facts *facts, const struct list *list, struct arena *arena)
{
    blp_atom_list predicates = blp_facts_predicates(facts);
    bool met[PREDICATES][MOST_ARITY + 1] = {0};
    size_t at = 0;
    size_t distinct = 0;
    for (const struct item *item = list->items; item < list->items + list->count; item++) {
        struct blp_fact fact = fact_of(item, arena);
        assert_fact(blp_facts_each(facts, &at), fact);
        if (!met[item->predicate][item->arity]) {
            met[item->predicate][item->arity] = true;
            assert_true(distinct < predicates.count &&
                        blp_atom_equal(&predicates.items[distinct++], &fact.atom));
        }
    }
    assert_null(blp_facts_each(facts, &at));
    assert_int_equal(blp_facts_count(facts), list->count);
    assert_int_equal(predicates.count, distinct);
    free(predicates.items);
}

/* With one argument known, or none if `known` is past the last. */
static void check_search(const struct blp_facts *facts, const struct list *list, struct item item,
                         size_t known, struct arena *arena)
{
    struct blp_atom atom = fact_of(&item, arena).atom;
    size_t at = find(list, &item);
    assert_true(blp_term_equal(blp_facts_value(facts, &atom),
                               at < list->count ? term_of(list->items[at].value, arena)
                                                : (struct blp_term){0}));
    struct blp_term args[MOST_ARITY] = {0};
    if (known < item.arity) {
        args[known] = atom.args[known];
    }
    atom.args = args;
    struct blp_fact_cursor cursor = blp_facts_seek(facts, &atom);
    bool mentioned = false;
    for (const struct item *other = list->items; other < list->items + list->count; other++) {
        bool akin = other->predicate == item.predicate && other->arity == item.arity;
        mentioned = mentioned || akin;
        if (akin && (known >= item.arity || other->args[known] == item.args[known])) {
            assert_fact(blp_facts_next(&cursor), fact_of(other, arena));
        }
    }
    assert_null(blp_facts_next(&cursor));
    assert_int_equal(blp_facts_mention(facts, &atom), mentioned);
}

struct kept {
    struct knowledge *knowledge;
    struct list list;
};

static void check(const struct kept *kept, struct random *random, size_t constants)
{
    struct arena arena = {0};
    check_order(&kept->knowledge->facts, &kept->list, &arena);
    for (int i = 0; i < 20; i++) {
        struct item item = draw(random, constants);
        check_search(&kept->knowledge->facts, &kept->list, item, random_below(random, 3), &arena);
    }
    arena_free(&arena);
}

static void restart(struct knowledge **knowledge)
{
    struct buffer bytes = {0};
    struct archive saver = archive_saver(&bytes);
    knowledge_archive(&saver, *knowledge);
    knowledge_release(*knowledge);
    struct archive loader = archive_loader(bytes.data, bytes.length);
    knowledge_archive(&loader, *knowledge = knowledge_new());
    assert_false(loader.failed);
    buffer_free(&bytes);
}

/* The base grows and shrinks in turn. */
static void run_history(size_t constants)
{
    enum { SNAPSHOTS = 4, STEPS = 12000 };
    struct random random = random_seeded(constants);
    struct kept *kept = mem_alloc(SNAPSHOTS + 1, sizeof *kept);
    struct kept *live = &kept[SNAPSHOTS];
    struct arena arena = {0};
    live->knowledge = knowledge_new();
    for (size_t step = 0; step < STEPS; step++) {
        bool retract = random_unit(&random) < (step / (STEPS / 3) == 1 ? 0.8 : 0.1);
        struct item item = draw(&random, constants);
        if (retract && live->list.count > 0 && random_below(&random, 4) > 0) {
            item = live->list.items[random_below(&random, live->list.count)];
        }
        struct blp_fact fact = fact_of(&item, &arena);
        uint64_t version = live->knowledge->version + change_list(&live->list, item, retract);
        knowledge_change(&live->knowledge, &fact, 1, retract);
        assert_int_equal(live->knowledge->version, version);
        arena_reset(&arena);
        if (random_below(&random, 100) == 0) {
            struct kept *snapshot = &kept[random_below(&random, SNAPSHOTS)];
            check(snapshot->knowledge != NULL ? snapshot : live, &random, constants);
            knowledge_release(snapshot->knowledge);
            *snapshot = *live;
            knowledge_hold(live->knowledge);
        }
        if (random_below(&random, 4000) == 0) {
            restart(&live->knowledge);
        }
    }
    for (size_t i = 0; i <= SNAPSHOTS; i++) {
        check(&kept[i], &random, constants);
        knowledge_release(kept[i].knowledge);
    }
    arena_free(&arena);
    free(kept);
}

TEST(every_snapshot_stays_the_list_that_it_was)
{
    run_history(2);
    run_history(6);
    run_history(40);
}

static void change_one(struct knowledge **knowledge, size_t predicate, size_t arg, bool retract)
{
    struct arena arena = {0};
    struct blp_fact fact = fact_of(&(struct item){predicate, 2, {1, arg}, 0}, &arena);
    knowledge_change(knowledge, &fact, 1, retract);
    arena_free(&arena);
}

TEST(a_change_leaves_the_other_facts_where_they_are)
{
    struct knowledge *knowledge = knowledge_new();
    for (size_t i = 0; i < 5000; i++) {
        change_one(&knowledge, 1, i, false);
    }
    struct knowledge *snapshot = knowledge_hold(knowledge);
    change_one(&knowledge, 1, 5000, false);
    change_one(&knowledge, 1, 2500, true);
    assert_ptr_equal(blp_facts_each(&knowledge->facts, &(size_t){0}),
                     blp_facts_each(&snapshot->facts, &(size_t){0}));
    assert_ptr_equal(pages_at(&knowledge->facts.links, 0, 1),
                     pages_at(&snapshot->facts.links, 0, 1));
    knowledge_release(snapshot);
    knowledge_release(knowledge);
}

TEST(passing_facts_and_predicates_do_not_pile_up)
{
    struct knowledge *knowledge = knowledge_new();
    struct arena arena = {0};
    for (size_t i = 0; i < 20000; i++) {
        change_one(&knowledge, 5 * i, i, false);
        change_one(&knowledge, 5 * i, i, true);
        assert_int_equal(knowledge_revisions(knowledge, term_of(5 * i, &arena))->last,
                         knowledge->version);
    }
    assert_in_range(knowledge->facts.chains.count, 0, 300);
    assert_in_range(knowledge->revisions.count, 0, 5000);
    arena_free(&arena);
    knowledge_release(knowledge);
}

/* The snapshot has the facts below its version. Returns NULL if it shows any other. */
static void *read_snapshot(void *snapshot)
{
    struct knowledge *knowledge = snapshot;
    struct arena arena = {0};
    bool right = true;
    for (size_t i = 0; i < 2 * knowledge->version; i++) {
        struct blp_fact fact = fact_of(&(struct item){1, 2, {1, i}, 0}, &arena);
        bool there = blp_facts_value(&knowledge->facts, &fact.atom).kind != BLP_UNKNOWN;
        right = right && there == (i < knowledge->version);
    }
    arena_free(&arena);
    knowledge_release(knowledge);
    return right ? "right" : NULL;
}

TEST(other_threads_read_snapshots_while_the_base_grows)
{
    pthread_t readers[10];
    struct knowledge *knowledge = knowledge_new();
    for (size_t i = 0; i < 1000 * COUNT_OF(readers); i++) {
        if (i % 1000 == 500) {
            pthread_create(&readers[i / 1000], NULL, read_snapshot, knowledge_hold(knowledge));
        }
        change_one(&knowledge, 1, i, false);
    }
    knowledge_release(knowledge);
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        void *verdict = NULL;
        pthread_join(readers[i], &verdict);
        assert_non_null(verdict);
    }
}

RUN_TESTS(CASE(every_snapshot_stays_the_list_that_it_was),
          CASE(a_change_leaves_the_other_facts_where_they_are),
          CASE(passing_facts_and_predicates_do_not_pile_up),
          CASE(other_threads_read_snapshots_while_the_base_grows))
