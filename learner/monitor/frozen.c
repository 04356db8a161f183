#include "learner/monitor/frozen.h"

#include "blp/text/parse.h"
#include "blp/text/print.h"
#include "learner/state.h"

struct frozen frozen_now(const struct learner *learner)
{
    struct blp_program *program = learner_program(learner);
    return (struct frozen){learner->model_number, learner->window.seen, program,
                           blp_scorer_new(program)};
}

void frozen_free(struct frozen *frozen)
{
    blp_scorer_free(frozen->scorer);
    blp_program_free(frozen->program);
    *frozen = (struct frozen){0};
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

void frozen_archive(struct archive *archive, struct frozen *frozen)
{
    struct buffer saved = {0};
    struct error unused;
    archive_u64(archive, &frozen->number);
    archive_u64(archive, &frozen->born);
    if (frozen->program != NULL) {
        blp_print_program(&saved, frozen->program);
    }
    const char *text = archive_text(archive, saved.data);
    if (archive_loading(archive) && text != NULL &&
        archive_require(archive, (frozen->program = blp_parse_program(text, &unused)) != NULL)) {
        frozen->scorer = blp_scorer_new(frozen->program);
    }
    buffer_free(&saved);
}
