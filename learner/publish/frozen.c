#include "learner/publish/frozen.h"

#include "blp/print.h"
#include "blp/text/parse.h"

struct frozen *frozen_new(uint64_t number, struct blp_program *program)
{
    struct frozen *frozen = mem_alloc(1, sizeof *frozen);
    frozen->number = number;
    frozen->program = program;
    frozen->evaluator = evaluator_new(program);
    return frozen_hold(frozen);
}

struct frozen *frozen_hold(struct frozen *frozen)
{
    if (frozen != NULL) {
        frozen->holders++;
    }
    return frozen;
}

void frozen_release(struct frozen *frozen)
{
    if (frozen != NULL && --frozen->holders == 0) {
        evaluator_free(&frozen->evaluator);
        blp_program_free(frozen->program);
        free(frozen);
    }
}

bool frozen_ask(const struct frozen *frozen, struct reader *reader, struct blp_query query,
                struct blp_answer *answer, struct error *error)
{
    query.program = frozen->program;
    query.world = *reader_facts(reader);
    query.hide_atom = query.atom.name.kind == BLP_UNKNOWN;
    query.atom = query.hide_atom ? reader->head : query.atom;
    return blp_ask(&query, answer, error);
}

bool frozen_evaluate(const struct frozen *frozen, struct reader *reader, struct blp_query query,
                     struct arena *arena, struct evaluation *evaluation, struct error *error)
{
    const struct evaluator *evaluator = &frozen->evaluator;
    *evaluation = (struct evaluation){.p = NAN};
    if (evaluator->is_whole) {
        struct allowance allowance = {.limit = query.limits.steps};
        evaluation->values =
            arena_alloc(arena, evaluator->features.count, sizeof *evaluation->values);
        evaluation->rows = arena_alloc(arena, evaluator->clauses.count, sizeof *evaluation->rows);
        for (size_t i = 0; i < evaluator->features.count; i++) {
            if (!reader_value(reader, evaluator->features.items[i], &allowance,
                              &evaluation->values[i], error)) {
                return false;
            }
        }
        evaluation->p = evaluator_score(evaluator, evaluation->values, evaluation->rows);
    }
    /* Where rows contradict each other, the engine has the message. */
    if (!isnan(evaluation->p)) {
        return true;
    }
    evaluation->values = NULL;
    bool answered = frozen_ask(frozen, reader, query, &evaluation->answer, error);
    evaluation->p = answered ? evaluation->answer.posterior.items[evaluation->answer.highest] : NAN;
    return answered;
}

double frozen_score(const struct frozen *frozen, const struct observation *observation,
                    const struct world *world, struct blp_limits limits, struct arena *arena)
{
    struct reader reader;
    struct error unused;
    struct evaluation evaluation = {0};
    bool good = reader_open(&reader, observation, world, frozen->program, &unused) &&
                frozen_evaluate(frozen, &reader, (struct blp_query){.limits = limits}, arena,
                                &evaluation, &unused);
    blp_answer_free(&evaluation.answer);
    reader_close(&reader);
    return good ? evaluation.p : NAN;
}

bool frozen_forget(struct frozen **frozen, const struct erasure *erasure, struct error *error)
{
    if (*frozen == NULL) {
        return true;
    }
    struct buffer before = {0};
    struct buffer after = {0};
    blp_print_program(&before, (*frozen)->program);
    bool changed = erasure_scrub_program(erasure, before.data, &after);
    struct blp_program *program = changed ? blp_parse_program(after.data, error) : NULL;
    if (program != NULL) {
        uint64_t number = (*frozen)->number;
        frozen_release(*frozen);
        *frozen = frozen_new(number, program);
    }
    buffer_free(&before);
    buffer_free(&after);
    return !changed || program != NULL ||
           FAIL(error, ERROR_BAD_REQUEST,
                "that name is a word of the program language, so it cannot be erased");
}

void frozen_archive(struct archive *archive, struct frozen **frozen)
{
    struct buffer saved = {0};
    uint64_t number = 0;
    if (*frozen != NULL) {
        number = (*frozen)->number;
        blp_print_program(&saved, (*frozen)->program);
    }
    archive_u64(archive, &number);
    const char *text = archive_text(archive, saved.data);
    if (archive_loading(archive) && text != NULL) {
        struct error unused;
        struct blp_program *program = blp_parse_program(text, &unused);
        *frozen = archive_require(archive, program != NULL) ? frozen_new(number, program) : NULL;
    }
    buffer_free(&saved);
}
