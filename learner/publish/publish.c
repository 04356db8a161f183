#include "learner/publish/publish.h"

#include <assert.h>

#include "learner/publish/skeleton.h"

/* The program gets a copy of everything, since it may outlive the model. */
static struct blp_table copy_table(const struct blp_table *table, struct arena *arena)
{
    struct blp_table copy = {
        table->rows, table->columns, 2,
        arena_alloc(arena, table->rows * table->columns, sizeof *table->patterns),
        .probabilities = arena_copy(arena, table->probabilities, 2 * table->rows, sizeof(double))};
    for (size_t i = 0; i < table->rows * table->columns; i++) {
        copy.patterns[i] = blp_pattern_copy(table->patterns[i], arena);
    }
    return copy;
}

struct blp_program *publish_program(const struct publisher *publisher)
{
    const struct model *model = publisher->model;
    struct error error;
    struct blp_program *program = skeleton_parse(publisher);
    assert(program != NULL);
    program->threshold = publish_threshold(publisher);

    struct blp_clause *learned =
        program->clauses.items + program->clauses.count - model->clauses.count;
    if (publisher->start->adds_up && !publisher->start->base_is_fixed) {
        learned[-1].table = copy_table(
            &(struct blp_table){.rows = 1,
                                .probabilities = (double[]){1 - model->rate, model->rate}},
            &program->arena);
    }
    for (size_t i = 0; i < model->clauses.count; i++) {
        learned[i].table = copy_table(&model->clauses.items[i].table, &program->arena);
        learned[i].table.columns = model->clauses.items[i].body.count;
    }
    bool sound = blp_program_finish(program, &error);
    assert(sound);
    (void)sound;
    return program;
}

size_t publish_clause_count(const struct publisher *publisher)
{
    const struct blp_program *kept = publisher->start->kept;
    size_t count = publisher->model->clauses.count;
    const struct blp_predicate *target =
        kept != NULL ? blp_program_find(kept, kept->target, kept->target_arity) : NULL;
    for (size_t i = 0; target != NULL && i < target->clauses.count; i++) {
        count += target->clauses.items[i]->body.count > 0;
    }
    return count;
}

double publish_threshold(const struct publisher *publisher)
{
    /* Without a clause nothing tells situations apart, so nothing is an alarm. */
    return publish_clause_count(publisher) == 0 ? 1
           : publisher->settings->tables == TABLES_BINARY
               ? 0.5
               : rounded_probability(publisher->alarm->log_odds);
}
