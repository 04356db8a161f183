/* blpctl experiment: the experiments of Jändel, Svenson and Wadströmer, on the real learner. */
#include "cli/command.h"
#include "cli/offline/toy.h"
#include "config/learner.h"
#include "formats/json/write.h"
#include "learner/monitor/report.h"

struct moments {
    double count, sum, square;
};

static void moments_add(struct moments *moments, double value)
{
    *moments =
        (struct moments){moments->count + 1, moments->sum + value, moments->square + value * value};
}

static double mean(struct moments moments)
{
    return moments.count > 0 ? moments.sum / moments.count : NAN;
}

static double deviation(struct moments moments)
{
    return moments.count > 0
               ? sqrt(fmax(0, moments.square / moments.count - mean(moments) * mean(moments)))
               : NAN;
}

/* The paper's learner has no cap and no penalty. */
static struct learner_settings paper_settings(enum admission admission, enum table_kind tables,
                                              uint64_t seed)
{
    struct config config = config_defaults();
    struct learner_settings settings = settings_for_learner(&config);
    settings.admission = admission;
    settings.tables = tables;
    settings.max_body = admission == ADMISSION_GREEDY ? BLP_MAX_COLUMNS : settings.max_body;
    settings.seed = ~seed; /* apart from the world's */
    return settings;
}

enum { TABLE_BINS = 12, BIN_EXAMPLES = 20, TABLE_FIELDS = 12 };

struct table1 {
    struct moments sizes[TABLE_BINS + 1], lifetimes[TABLE_BINS + 1]; /* the last is for the rest */
    struct moments exit, hop;
};

/* A history ends when no structure fits. Its first and last structure have no lifetime. */
static void run_history(struct table1 *table, uint64_t seed)
{
    struct learner_settings settings = paper_settings(ADMISSION_GREEDY, TABLES_BINARY, seed);
    struct detector *detector = detector_new(&settings);
    struct structure_record current = {0};
    struct toy toy;
    toy_init(&toy, TABLE_FIELDS, false, seed);
    for (uint64_t step = 1;; step++) {
        struct situation situation = toy_next(&toy);
        size_t bin = step / BIN_EXAMPLES < TABLE_BINS ? step / BIN_EXAMPLES : TABLE_BINS;
        if (detector_teach(detector, &situation, step).structure) {
            if (current.number > 0) {
                moments_add(&table->lifetimes[bin], (double)(step - current.born));
            }
            fields_free(&current.fields);
            current = learner_structure(detector->learner);
            moments_add(&table->hop, (double)current.hop);
        }
        if (learner_status(detector->learner).exhausted) {
            moments_add(&table->exit, (double)step);
            break;
        }
        moments_add(&table->sizes[bin], (double)current.size);
    }
    fields_free(&current.fields);
    toy_free(&toy);
    detector_free(detector);
}

static void table1(uint64_t histories, uint64_t seed, struct json *json, struct buffer *text)
{
    struct table1 table = {0};
    for (uint64_t i = 0; i < histories; i++) {
        run_history(&table, hash_mix(seed) + i);
    }
    json_begin_array(json, "rows");
    buffer_puts(text, "examples          size         lifetime\n");
    for (size_t bin = 0; bin < TABLE_BINS && table.sizes[bin].count > 0; bin++) {
        struct moments size = table.sizes[bin];
        struct moments lifetime = table.lifetimes[bin];
        json_begin_object(json, NULL);
        json_whole(json, "from", bin * BIN_EXAMPLES);
        json_number(json, "size", mean(size));
        json_number(json, "size_sd", deviation(size));
        json_number(json, "lifetime", mean(lifetime));
        json_number(json, "lifetime_sd", deviation(lifetime));
        json_end_object(json);
        buffer_printf(text, "%3zu-%3zu   %5.2f ± %4.2f", bin * BIN_EXAMPLES,
                      (bin + 1) * BIN_EXAMPLES - 1, mean(size), deviation(size));
        if (lifetime.count > 0) {
            buffer_printf(text, "   %6.1f ± %5.1f", mean(lifetime), deviation(lifetime));
        }
        buffer_put(text, '\n');
    }
    json_end_array(json);
    json_number(json, "exit_mean", mean(table.exit));
    json_number(json, "exit_sd", deviation(table.exit));
    json_number(json, "hop_mean", mean(table.hop));
    buffer_printf(text, "\nNo structure fits after %.0f ± %.0f examples. The mean hop is %.2f.",
                  mean(table.exit), deviation(table.exit), mean(table.hop));
}

enum {
    MASQUERADE_FIELDS = 20,
    MASQUERADE_INTERVAL = 20,
    MASQUERADE_EXAMPLES = 1000,
    LOSING_EXAMPLES = 200
};

static const char TRUE_MODEL[] =
    "target anomalous/1. combine anomalous/1 log_odds. input x0/1.\n"
    "anomalous(S) { 0.5 }. anomalous(S) | x0(S) { true : 0.8  false : 0.2 }.";

struct tallies {
    double admitted, rules_pass, ready, lost;
};

/* The label is random, so any clause is a false predictor. The alarm limits are as loose as can be.
 */
static void masquerade_once(struct learner_settings settings, uint64_t seed,
                            struct tallies *tallies)
{
    settings.maintenance_examples = MASQUERADE_INTERVAL;
    settings.max_false_rate = settings.max_missed_rate = 1;
    struct detector *detector = detector_new(&settings);
    struct toy toy;
    toy_init(&toy, MASQUERADE_FIELDS, false, seed);
    bool admitted = false;
    for (uint64_t step = 1;
         step <= MASQUERADE_EXAMPLES && !learner_status(detector->learner).exhausted; step++) {
        struct situation situation = toy_next(&toy);
        admitted |= detector_teach(detector, &situation, step).structure;
    }
    struct report report = learner_report(detector->learner);
    tallies->admitted += admitted;
    tallies->rules_pass += report.first_rules_pass > 0;
    tallies->ready += report.first_ready > 0;
    report_free(&report);
    toy_free(&toy);
    detector_free(detector);
}

static bool loses_the_true_model(struct learner_settings settings, uint64_t seed)
{
    struct detector *detector = detector_new(&settings);
    struct learner_news news;
    struct toy toy;
    detector_set_text(detector, TEXT_START, TRUE_MODEL, &news, &(struct error){0});
    toy_init(&toy, MASQUERADE_FIELDS, true, seed);
    bool lost = false;
    for (uint64_t step = 1; step <= LOSING_EXAMPLES && !lost; step++) {
        struct situation situation = toy_next(&toy);
        lost = detector_teach(detector, &situation, step).structure;
    }
    toy_free(&toy);
    detector_free(detector);
    return lost;
}

static void masquerade(uint64_t histories, uint64_t seed, struct json *json, struct buffer *text)
{
    json_begin_array(json, "rows");
    buffer_puts(
        text, "Share of histories with 20 redundant fields and m* = 20\n\n"
              "                   with a random label                        from the true model\n"
              "learner  tables    false predictor  passes 3 rules     ready  loses it");
    for (unsigned row = 0; row < 4; row++) {
        enum admission admission = row < 2 ? ADMISSION_GREEDY : ADMISSION_GUARDED;
        enum table_kind tables = row % 2 == 0 ? TABLES_BINARY : TABLES_REAL;
        struct tallies sum = {0};
        for (uint64_t i = 0; i < histories; i++) {
            uint64_t own = hash_mix(seed) + i;
            masquerade_once(paper_settings(admission, tables, own), own, &sum);
            sum.lost += loses_the_true_model(paper_settings(admission, tables, own), own);
        }
        const char *names[] = {row < 2 ? "greedy" : "guarded", row % 2 == 0 ? "binary" : "real"};
        double count = (double)histories;
        json_begin_object(json, NULL);
        json_text(json, "admission", names[0]);
        json_text(json, "cpt", names[1]);
        json_number(json, "false_predictor", sum.admitted / count);
        json_number(json, "rules_pass", sum.rules_pass / count);
        json_number(json, "ready", sum.ready / count);
        json_number(json, "loses_true_model", sum.lost / count);
        json_end_object(json);
        buffer_printf(text, "\n%-8s %-9s %15.3f %15.3f %9.3f %9.3f", names[0], names[1],
                      sum.admitted / count, sum.rules_pass / count, sum.ready / count,
                      sum.lost / count);
    }
    json_end_array(json);
}

static enum exit_status run_experiment(const struct arguments *arguments, struct error *error)
{
    const char *name = arguments->operands.items[0];
    bool is_table = strcmp(name, "table1") == 0;
    uint64_t histories = is_table ? 1000 : 100;
    uint64_t seed = 1;
    if (!arguments_whole(arguments, "histories", UINT32_MAX, &histories, error) ||
        !arguments_whole(arguments, "seed", INT64_MAX, &seed, error) ||
        !(histories > 0 || FAIL(error, ERROR_BAD_REQUEST, "--histories must be at least 1")) ||
        !(is_table || strcmp(name, "masquerade") == 0 ||
          FAIL(error, ERROR_BAD_REQUEST,
               "unknown experiment \"%.40s\"; expected table1 or masquerade", name))) {
        return EXIT_WRONG_CALL;
    }
    struct buffer line = {0};
    struct buffer text = {0};
    struct json json = {.out = &line};
    json_begin_object(&json, NULL);
    json_whole(&json, "histories", histories);
    (is_table ? table1 : masquerade)(histories, seed, &json, &text);
    json_end_object(&json);
    command_print_line(wants_json(arguments) ? &line : &text);
    buffer_free(&line);
    buffer_free(&text);
    return EXIT_DONE;
}

static const struct option_spec EXPERIMENT_OPTIONS[] = {
    {"histories", "N", "independent runs (default: 1000 for table1, 100 for masquerade)", false},
    {"seed", "S", "the same seed gives the same figures (default: 1)", false},
    {0},
};

const struct command EXPERIMENT_COMMAND = {
    .usage = {.name = "experiment",
              .operands = "table1|masquerade",
              .least_operands = 1,
              .most_operands = 1,
              .summary = "Rerun the experiments on false predictors.\n"
                         "table1 follows their size and lifetime; masquerade compares the greedy "
                         "and guarded learners.",
              .options = {EXPERIMENT_OPTIONS, OUTPUT_OPTIONS}},
    .run = run_experiment,
};
