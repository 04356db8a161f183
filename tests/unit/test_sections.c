/* Saved state across releases whose sections have other versions. */
#include "tests/unit/support.h"

#include "base/sections.h"

struct state {
    uint64_t program, added, search;
};

/* Version 2 gained a member. */
static void archive_program(struct archive *archive, void *owner)
{
    struct state *state = owner;
    archive_u64(archive, &state->program);
    if (archive->version >= 2) {
        archive_u64(archive, &state->added);
    }
}

static void archive_search(struct archive *archive, void *state)
{
    archive_u64(archive, &((struct state *)state)->search);
}

static const struct section OLD[] = {{"program", 1, true, archive_program},
                                     {"search", 1, false, archive_search}};
static const struct section NEW[] = {{"search", 2, false, archive_search},
                                     {"program", 2, true, archive_program}};

TEST(a_later_release_keeps_what_is_durable_and_passes_over_the_rest)
{
    struct buffer bytes = {0};
    struct state loaded = {0};
    sections_save(OLD, 2, &(struct state){7, 8, 9}, &bytes);
    assert_true(sections_load(NEW, 2, &loaded, bytes.data, bytes.length, &(struct error){0}));
    assert_memory_equal(&loaded, (&(struct state){7, 0, 0}), sizeof loaded);
    assert_true(sections_load(OLD, 2, &loaded, bytes.data, bytes.length, &(struct error){0}));
    assert_int_equal(loaded.search, 9);
    buffer_free(&bytes);
}

TEST(an_earlier_release_refuses_a_durable_section_by_name)
{
    struct buffer bytes = {0};
    struct error error;
    sections_save(NEW, 2, &(struct state){7, 8, 9}, &bytes);
    assert_false(sections_load(OLD, 2, &(struct state){0}, bytes.data, bytes.length, &error));
    assert_contains(error.message, "\"program\" has version 2, from a newer release");
    buffer_free(&bytes);
}

RUN_TESTS(CASE(a_later_release_keeps_what_is_durable_and_passes_over_the_rest),
          CASE(an_earlier_release_refuses_a_durable_section_by_name))
