#include "learner/publish/frozen.h"

#include "blp/print.h"
#include "blp/text/parse.h"
#include "learner/state.h"

struct frozen *frozen_new(uint64_t number, struct blp_program *program)
{
    struct frozen *frozen = mem_alloc(1, sizeof *frozen);
    frozen->number = number;
    frozen->program = program;
    frozen->scorer = blp_scorer_new(program);
    return frozen_hold(frozen);
}

struct frozen *frozen_now(const struct learner *learner)
{
    return frozen_new(learner->model_number, learner_program(learner));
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
        blp_scorer_free(frozen->scorer);
        blp_program_free(frozen->program);
        free(frozen);
    }
}

double frozen_score(const struct frozen *frozen, const struct learner *learner,
                    const struct situation *situation)
{
    struct assessor borrowed = {frozen->program, frozen->scorer, learner->knowledge, {0}};
    double p = NAN;
    if (assessor_score_fast(&borrowed, situation, &p)) {
        return p;
    }
    struct blp_answer answer;
    struct arena arena = {0};
    struct error unused;
    if (assessor_ask(&borrowed, situation, (struct blp_query){.limits = learner->settings.limits},
                     &answer, &arena, &unused)) {
        p = answer.posterior.items[answer.highest];
    }
    blp_answer_free(&answer);
    arena_free(&arena);
    return p;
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
