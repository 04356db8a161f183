/* blpctl fit: learns from a relational database in batch. */
#include "blp/print.h"
#include "cli/command.h"
#include "cli/offline/programs.h"
#include "config/learner.h"
#include "formats/json/write.h"
#include "learner/batch.h"

typedef VEC(struct batch_example) example_list;

static bool load_examples(const char *path, bool positive, struct arena *arena,
                          example_list *examples, struct error *error)
{
    blp_fact_list atoms = {0};
    bool good = load_facts(path, arena, &atoms, error) &&
                (atoms.count > 0 || FAIL(error, ERROR_BAD_REQUEST, "%s has no examples", path));
    for (size_t i = 0; good && i < atoms.count; i++) {
        VEC_PUSH(examples, (struct batch_example){atoms.items[i].atom, positive});
        const struct blp_atom *first = &examples->items[0].atom;
        const struct blp_atom *atom = &atoms.items[i].atom;
        good = (atom->arity > 0 && atom->arity == first->arity &&
                blp_term_equal(atom->name, first->name)) ||
               FAIL(error, ERROR_BAD_REQUEST,
                    "%s: example %zu is of %s/%zu, but all must be of one predicate with arguments",
                    path, i + 1, atom->name.text, atom->arity);
    }
    free(atoms.items);
    return good;
}

static bool load_background(struct detector *detector, const char *path, struct error *error)
{
    struct arena arena = {0};
    blp_fact_list facts = {0};
    bool good = load_facts(path, &arena, &facts, error) &&
                (facts.count > 0 || FAIL(error, ERROR_BAD_REQUEST, "%s has no facts", path));
    knowledge_change(&detector->world.knowledge, facts.items, good ? facts.count : 0, false);
    free(facts.items);
    arena_free(&arena);
    return good;
}

static void print_fit(const struct learner *learner, const struct blp_program *program,
                      size_t examples, bool as_json)
{
    struct buffer line = {0};
    struct buffer text = {0};
    struct json json = {.out = &line};
    struct structure_record structure = learner_structure(learner);
    blp_print_program(&text, program);
    if (as_json) {
        json_begin_object(&json, NULL);
        json_whole(&json, "examples", examples);
        json_text(&json, "program", text.data);
        json_texts(&json, "fields", structure.fields.items, structure.fields.count);
        json_end_object(&json);
    } else {
        buffer_printf(&line, "%zu examples gave %zu clauses over %zu predicates", examples,
                      program->clauses.count - 1, structure.fields.count);
    }
    command_print_line(&line);
    buffer_free(&text);
    fields_free(&structure.fields);
}

static enum exit_status run_fit(const struct arguments *arguments, struct error *error)
{
    struct config config;
    const char *modes = arguments_get(arguments, "modes");
    if (!command_require(arguments, (const char *const[]){"facts", "pos", "neg", "out", NULL},
                         error) ||
        !command_settings(arguments, &config, error) ||
        (modes != NULL && !config_set(&config, "learner.modes", modes, error))) {
        return EXIT_WRONG_CALL;
    }
    struct arena arena = {0};
    example_list examples = {0};
    struct detector *detector = detector_for_config(&config, error);
    bool good = detector != NULL &&
                load_background(detector, arguments_get(arguments, "facts"), error) &&
                load_examples(arguments_get(arguments, "pos"), true, &arena, &examples, error) &&
                load_examples(arguments_get(arguments, "neg"), false, &arena, &examples, error);
    if (good) {
        warn_of_start(detector, &config, command_warn);
        good = batch_fit(detector->learner, examples.items, examples.count, error);
    }
    struct blp_program *program = good ? learner_program(detector->learner) : NULL;
    good = good && save_program(program, arguments_get(arguments, "out"), error);
    if (good) {
        print_fit(detector->learner, program, examples.count, wants_json(arguments));
    }
    blp_program_free(program);
    detector_free(detector);
    free(examples.items);
    arena_free(&arena);
    return good ? EXIT_DONE : EXIT_FAILED;
}

static const struct option_spec FIT_OPTIONS[] = {
    {"facts", "FILE", "the database", false},
    {"pos", "FILE", "positive examples", false},
    {"neg", "FILE", "negative examples", false},
    {"modes", "FILE", "mode declarations that restrict the search", false},
    {"out", "MODEL", "write the program here", false},
    {0},
};

const struct command FIT_COMMAND = {
    .usage = {.name = "fit",
              .operands = "",
              .summary = "Learn a program from a relational database.",
              .options = {FIT_OPTIONS, SETTINGS_OPTIONS, OUTPUT_OPTIONS}},
    .run = run_fit,
};
