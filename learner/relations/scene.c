#include "learner/relations/scene.h"

#include "blp/print.h"
#include "features/explore.h"
#include "learner/state.h"
#include "learner/stock.h"

/* Early examples are all explored, and later ones now and then. */
enum { ALWAYS_EXPLORED = 64, EXPLORED_EVERY = 16 };
/* A feature that the program does not use is given up if it takes more steps than this for one
 * example, or on average once a first allowance is spent. A batch has many more candidates. */
enum {
    CANDIDATE_STEPS = 20000,
    FIRST_ALLOWANCE = 50000,
    ONLINE_MEAN_STEPS = 1000,
    BATCH_MEAN_STEPS = 12
};
/* Most features that differ only in a constant, or in being a minimum or a maximum. */
enum { MOST_PER_FIELD = 32 };

struct reader {
    struct scene *scene;
    struct learner *learner;
    VEC(struct datum) values;
};

static size_t count_siblings(const struct features *features, const char *name)
{
    struct feature_name parts = feature_name_parse(name);
    size_t siblings = 0;
    for (size_t i = 0; i < features->list.count; i++) {
        struct feature_name other = feature_name_parse(features->list.items[i].name);
        siblings += parts.probe[0] != '\0' && strcmp(other.probe, parts.probe) == 0;
    }
    return siblings;
}

static void adopt(void *context, const char *name)
{
    struct learner *learner = context;
    struct feature_name parts = feature_name_parse(name);
    if (learner->window.names.count >= learner->settings.max_fields ||
        window_column(&learner->window, name) != NULL || features_has(&learner->features, name) ||
        (parts.definition == NULL ? !learner_may_use(learner, name)
                                  : count_siblings(&learner->features, name) >= MOST_PER_FIELD)) {
        return;
    }
    features_add(&learner->features, name, &learner->start);
    probes_add(&learner->probes, parts.probe, &learner->start);
    if (parts.definition == NULL || features_has(&learner->features, name)) {
        window_add_column(&learner->window, name);
    }
}

/* A plain field beside a linked entity may really be that entity's, as in a joined table. */
static void watch_plain_fields(struct scene *scene, struct learner *learner)
{
    const struct situation *situation = &scene->stamped;
    struct buffer text = {0};
    for (size_t i = 0; i < situation->fact_count; i++) {
        const struct blp_atom *link = &situation->facts[i].atom;
        bool is_link = link->arity == 2 && view_is_self(link->args[0], scene->view.self) &&
                       datum_find(&situation->data, link->name.text) != NULL;
        for (size_t j = 0; is_link && j < situation->data.count; j++) {
            const struct datum *field = &situation->data.items[j];
            if (field->kind == DATUM_VALUE && strcmp(field->key, link->name.text) != 0 &&
                learner->probes.count < learner->settings.max_fields) {
                buffer_truncate(&text, 0);
                screen_print_plain_probe(&text, field->key);
                blp_print_term(&text, link->name, NULL);
                buffer_puts(&text, "(S, Unit)");
                probes_add(&learner->probes, text.data, &learner->start);
            }
        }
    }
    buffer_free(&text);
}

static void discover(struct scene *scene, struct learner *learner)
{
    explore(&(struct exploration){&scene->world, &scene->head, &learner->start, &learner->modes,
                                  learner->settings.max_links, adopt, learner});
    watch_plain_fields(scene, learner);
}

static void keep(struct reader *reader, const char *name, struct blp_term value)
{
    if (value.kind != BLP_UNKNOWN) {
        VEC_PUSH(&reader->values, (struct datum){.key = name, .value = value});
    }
}

static void read_plain_fields(struct reader *reader)
{
    const struct scene *scene = reader->scene;
    const struct datum *data = &scene->stamped.data;
    const struct window *window = &reader->learner->window;
    for (size_t i = 0; scene->head.arity == 1 && i < data->count; i++) {
        if (data->items[i].kind == DATUM_VALUE &&
            learner_may_use(reader->learner, data->items[i].key)) {
            keep(reader, data->items[i].key, data->items[i].value);
        }
    }
    for (size_t i = 0; scene->head.arity == 1 && i < window->columns.count; i++) {
        const char *name = window->columns.items[i].name;
        if (name != NULL && feature_name_parse(name).definition == NULL &&
            situation_field(&scene->stamped, name).kind == BLP_UNKNOWN) {
            keep(reader, name,
                 blp_world_value(&scene->world,
                                 &(struct blp_atom){blp_symbol(name), scene->head.args, 1}));
        }
    }
}

static bool is_used(const struct learner *learner, const struct feature *feature)
{
    const struct column *column = window_column(&learner->window, feature->name);
    return column != NULL &&
           model_uses(&learner->model, (uint32_t)(column - learner->window.columns.items));
}

/* Reading the situation itself, however large, is not held against a candidate. */
static uint64_t free_steps(const struct scene *scene)
{
    return 4 * (blp_facts_count(&scene->view.data) + blp_facts_count(&scene->view.facts));
}

/* A candidate that costs too much, once or on average, is abandoned. */
static void charge_candidate(struct reader *reader, struct feature *feature,
                             const struct blp_prover *prover, enum scene_purpose purpose)
{
    struct learner *learner = reader->learner;
    uint64_t mean = purpose == SCENE_TO_FIT ? BATCH_MEAN_STEPS : ONLINE_MEAN_STEPS;
    uint64_t uncharged = free_steps(reader->scene);
    feature->steps += prover->steps > uncharged ? prover->steps - uncharged : 0;
    feature->abandoned =
        prover->failed || feature->steps > FIRST_ALLOWANCE + mean * learner->window.seen;
    learner->features.abandoned += feature->abandoned;
}

static bool read_features(struct reader *reader, enum scene_purpose purpose, struct error *error)
{
    struct learner *learner = reader->learner;
    uint64_t steps_left = learner->settings.limits.steps;
    bool good = true;
    for (size_t i = 0; i < learner->features.list.count; i++) {
        struct feature *feature = &learner->features.list.items[i];
        bool used = learner->model.clauses.count > 0 && is_used(learner, feature);
        if (!used && (purpose == SCENE_TO_SCORE || feature->abandoned)) {
            continue;
        }
        struct error cause;
        struct blp_prover prover = {
            reader->scene->world,
            used ? learner->settings.limits.steps : CANDIDATE_STEPS + free_steps(reader->scene),
            &cause, .steps = used ? learner->settings.limits.steps - steps_left : 0};
        struct blp_term value = feature_value(feature, &prover, &reader->scene->head);
        keep(reader, feature->name, prover.failed ? (struct blp_term){0} : value);
        if (used) {
            steps_left = prover.failed ? 0 : prover.max_steps - prover.steps;
            good = good && (!prover.failed || FAIL(error, cause.code, "%s", cause.message));
        } else {
            charge_candidate(reader, feature, &prover, purpose);
        }
        blp_prover_free(&prover);
    }
    return good;
}

static void feed_guard(struct scene *scene, struct learner *learner)
{
    for (size_t i = 0; i < learner->probes.count; i++) {
        struct error unused;
        struct blp_prover prover = {scene->world, CANDIDATE_STEPS, .error = &unused};
        if (!learner->probes.items[i].cleared) {
            probe_observe(&learner->probes.items[i], &prover, &scene->head,
                          scene->stamped.label == LABEL_ANOMALY, learner->window.seen + 1);
        }
        blp_prover_free(&prover);
    }
}

bool scene_open(struct scene *scene, struct learner *learner, const struct situation *situation,
                enum scene_purpose purpose, struct error *error)
{
    /* The rest is large, and is zeroed only if it will be used. */
    scene->stamped = scene->flat = *situation;
    scene->relational = learner->features.list.count > 0 || learner->start.written != NULL ||
                        blp_facts_count(&learner->knowledge->facts) > 0 ||
                        !situation_is_flat(situation);
    if (!scene->relational) {
        return true;
    }
    *scene = (struct scene){.stamped = *situation, .flat = *situation, .relational = true};
    past_stamp(&learner->past, &scene->stamped, &scene->arena);
    struct blp_atom target = start_head(&learner->start);
    const struct blp_program *written = learner->start.written;
    scene->world =
        (struct blp_world){{&scene->view.data, &scene->view.facts, &learner->knowledge->facts,
                            written != NULL ? &written->facts : NULL}};
    scene->flat.data.count = 0;
    if (!view_build(&scene->view, &scene->stamped, error) ||
        !view_target(&scene->view, situation, target.name, target.arity, &scene->head, error)) {
        return false;
    }
    uint64_t seen = learner->window.seen;
    if (purpose == SCENE_TO_SURVEY ||
        (purpose == SCENE_TO_LEARN && (seen < ALWAYS_EXPLORED || seen % EXPLORED_EVERY == 0))) {
        discover(scene, learner);
    }
    if (purpose == SCENE_TO_SURVEY) {
        return true;
    }
    struct reader reader = {.scene = scene, .learner = learner};
    read_plain_fields(&reader);
    bool good = read_features(&reader, purpose, error);
    scene->flat.data.items = ARENA_COPY_VEC(&scene->arena, &reader.values);
    scene->flat.data.count = reader.values.count;
    free(reader.values.items);
    if (purpose == SCENE_TO_LEARN) {
        feed_guard(scene, learner);
    }
    return good;
}

void scene_close(struct scene *scene)
{
    if (scene->relational) {
        view_free(&scene->view);
        arena_free(&scene->arena);
    }
}

bool scene_score(struct scene *scene, struct learner *learner, double log_odds, double *p,
                 struct error *error)
{
    if (learner->start.kept == NULL) {
        *p = blp_sigmoid(log_odds);
        return true;
    }
    struct blp_query query = {
        .world = scene->world, .atom = scene->head, .limits = learner->settings.limits};
    return start_score(&learner->start, query, log_odds - learner->start.reference, p, error);
}
