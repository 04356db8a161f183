#include "learner/assessor.h"

#include "situation/view.h"

struct assessor assessor_new(struct blp_program *program, struct knowledge *knowledge,
                             const struct past *past)
{
    return (struct assessor){program, blp_scorer_new(program), knowledge_hold(knowledge),
                             past_copy(past)};
}

void assessor_free(struct assessor *assessor)
{
    blp_scorer_free(assessor->scorer);
    blp_program_free(assessor->program);
    knowledge_release(assessor->knowledge);
    past_free(&assessor->past);
}

bool assessor_is_fast(const struct assessor *assessor, const struct situation *situation)
{
    /* Facts could supply a field that the data lacks. */
    return assessor->scorer != NULL && situation_is_flat(situation) &&
           blp_facts_count(&assessor->knowledge->facts) == 0;
}

bool assessor_score_fast(const struct assessor *assessor, const struct situation *situation,
                         double *p)
{
    if (!assessor_is_fast(assessor, situation)) {
        return false;
    }
    *p = blp_scorer_score(assessor->scorer, situation_field, situation);
    return !isnan(*p);
}

bool assessor_ask(const struct assessor *assessor, const struct situation *situation,
                  struct blp_query query, struct blp_answer *answer, struct arena *arena,
                  struct error *error)
{
    const struct blp_program *program = query.program = assessor->program;
    struct view view;
    *answer = (struct blp_answer){0};
    query.world = (struct blp_world){{&view.data, &view.facts, &assessor->knowledge->facts}};
    query.hide_atom = query.atom.name.kind == BLP_UNKNOWN;
    bool good = view_build(&view, situation, error) &&
                (!query.hide_atom || view_target(&view, situation, program->target,
                                                 program->target_arity, &query.atom, error)) &&
                blp_ask(&query, answer, error);
    for (size_t i = 0; i < answer->values.count; i++) {
        answer->values.items[i] = blp_term_copy(arena, answer->values.items[i]);
    }
    view_free(&view);
    return good;
}
