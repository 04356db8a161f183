/* Gives a column to the rule about each table's members that would help most. */
#include <stdlib.h>
#include <string.h>

#include "learner/search/draft.h"
#include "learner/search/member_rule.h"
#include "learner/search/screen.h"

enum {
    SEARCHED_EVERY = 4,
    SEARCHED_TABLES = 4,
    FEWEST_POINTS = 100,
    MOST_MEASURES = 2,
    SCREENED_MEMBERS = 8
};

/* Nats for a test, beside those that name its field; and that a rule must have over any column.
 */
static const double TEST_COST = 3;
static const double LEAD = 2;

static bool reads_field(const struct window *window, uint32_t column,
                        const struct member_field *field)
{
    const struct feature *feature = window->columns.items[column].feature;
    return feature != NULL && feature->text.probe != NULL &&
           strcmp(feature->text.probe, field->column.feature->text.probe) == 0;
}

/* Its column is NO_COLUMN if it can neither be used nor be put to the guard now. */
static struct field_standing standing_of(const struct fit *fit, const struct member_field *field)
{
    const struct guard *guard = fit->search->guard;
    struct field_standing standing = {.column = NO_COLUMN};
    for (uint32_t at = 0;
         !field->column.abandoned && !standing.is_cleared && at < fit->window->columns.count;
         at++) {
        if (reads_field(fit->window, at, field) && !fit->window->columns.items[at].abandoned &&
            domain_allows(fit->search->domain, &(struct model){0}, fit->window,
                          &(struct body){1, {at}}) &&
            (fit_may_use(fit, at) || (!standing.is_usable && guard_may_look_within(guard, at)))) {
            standing =
                (struct field_standing){at, guard_has_cleared(guard, at), fit_may_use(fit, at)};
        }
    }
    return standing;
}

static struct quantity measure_new(const struct member_search *search, enum measure_kind kind,
                                   const struct pair_lead *lead)
{
    struct quantity measure = {mem_alloc(1, sizeof(struct column)),
                               kind,
                               {search->quantities.items[lead->first].fields[0],
                                search->quantities.items[lead->second].fields[0]}};
    measure.column->cells = mem_alloc(WINDOW_SLOTS, sizeof *measure.column->cells);
    for (size_t i = 0; i < search->combiner.points.count; i++) {
        quantity_fill(search, &measure, search->ranges[i]);
    }
    column_recut(measure.column, member_slots(search->table));
    return measure;
}

static void measure_free(struct column *column)
{
    if (column != NULL) {
        column_free(column);
        free(column);
    }
}

/* Adds the pair's best measure, if it says more than either field. */
static void add_measure(struct member_search *search, const struct pair_lead *lead)
{
    double most = fmax(quantity_gain(search, lead->first), quantity_gain(search, lead->second)) +
                  search->test_cost;
    bool are_numbers = search->quantities.items[lead->first].column->numbers != NULL &&
                       search->quantities.items[lead->second].column->numbers != NULL;
    struct quantity best = {0};
    for (enum measure_kind kind = are_numbers ? MEASURE_DIFFERENCE : MEASURE_SAME;
         kind <= MEASURE_SAME; kind++) {
        struct quantity measure = measure_new(search, kind, lead);
        double gain = quantity_gain(search, (uint32_t)VEC_PUSH(&search->quantities, measure));
        search->quantities.count--;
        if (gain > most) {
            struct quantity worse = best;
            best = measure;
            measure = worse;
        }
        measure_free(measure.column);
        most = fmax(most, gain);
    }
    if (best.column != NULL) {
        VEC_PUSH(&search->quantities, best);
    }
}

/* The screen passes over two numbers that each say much alone. */
static struct pair_lead strongest_numbers(const struct member_search *search, size_t fields)
{
    struct pair_lead lead = {0};
    double most = 0;
    for (uint32_t at = 0; at < fields; at++) {
        double gain =
            search->quantities.items[at].column->numbers != NULL ? quantity_gain(search, at) : 0;
        lead = gain > most         ? (struct pair_lead){at, lead.first, most}
               : gain > lead.score ? (struct pair_lead){lead.first, at, gain}
                                   : lead;
        most = fmax(most, gain);
    }
    return lead.first < lead.second ? lead
                                    : (struct pair_lead){lead.second, lead.first, lead.score};
}

static void add_measures(struct member_search *search)
{
    size_t fields = search->quantities.count;
    struct screening screening = {SCREEN_MEASURES, .turn = search->fit->search->fits};
    for (uint32_t at = 0; at < fields; at++) {
        VEC_PUSH(&screening.columns,
                 (struct screened_column){search->quantities.items[at].column, at, true});
    }
    slot_list drawn[2] = {0};
    screen_draw(&search->combiner.points, drawn);
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < drawn[side].count; i++) {
            struct member_range range = search->ranges[drawn[side].items[i]];
            for (uint64_t member = range.first;
                 member < range.end && member < range.first + SCREENED_MEMBERS; member++) {
                VEC_PUSH(&screening.rows[side], member_slot(member));
            }
        }
        free(drawn[side].items);
    }
    struct pair_leads leads = screen_pairs(&screening);
    struct pair_lead strongest = strongest_numbers(search, fields);
    if (strongest.score > search->test_cost) {
        add_measure(search, &strongest);
    }
    for (size_t i = 0; i < leads.count && search->quantities.count < fields + MOST_MEASURES; i++) {
        if (strongest.score <= search->test_cost || leads.items[i].first != strongest.first ||
            leads.items[i].second != strongest.second) {
            add_measure(search, &leads.items[i]);
        }
    }
}

static void keep_the_held(struct member_search *search)
{
    sample *points = &search->combiner.points;
    search->ranges = mem_alloc(points->count, sizeof *search->ranges);
    size_t kept = 0;
    for (size_t i = 0; i < points->count; i++) {
        struct point point = points->items[i];
        if (members_of(search->table, search->fit->window->rows[point.slot].example,
                       &search->ranges[kept])) {
            points->items[kept++] = point;
            tally_add(&search->total, (struct tally){point.gradient, point.curvature});
        }
    }
    points->count = kept;
}

static bool is_cleared(const struct member_search *search, const struct member_rule *rule)
{
    bool all = true;
    for (size_t i = 0; i <= rule->count; i++) {
        const uint32_t *fields =
            search->quantities.items[i < rule->count ? rule->tests[i].quantity : rule->value]
                .fields;
        all = all && search->standings[fields[0]].is_cleared &&
              search->standings[fields[1]].is_cleared;
    }
    return all;
}

/* The most that any column promises which may be used already. */
static double best_promise(struct combiner *combiner, double inflation)
{
    const struct fit *fit = combiner->fit;
    double most = 0;
    for (size_t i = 0; i < fit->usable.count; i++) {
        most =
            fmax(most, combiner_promise(combiner, &fit->window->columns.items[fit->usable.items[i]],
                                        inflation));
    }
    return most;
}

/* The search is lenient, since it has only a sample. This takes all the points that it drew from.
 */
static bool is_confirmed(const struct member_search *search, const struct column *column,
                         double test_cost)
{
    struct fit *fit = search->fit;
    struct combiner whole = {.fit = fit};
    for (size_t i = 0; i < fit->points.count; i++) {
        if (fit->window->rows[fit->points.items[i].slot].example >= column->born) {
            VEC_PUSH(&whole.points, fit->points.items[i]);
        }
    }
    double inflation = sampling_inflation(&whole);
    double cost = inflation * (LEAD + test_cost * rule_choices(search, &search->best));
    bool holds = combiner_promise(&whole, column, inflation) >
                 best_promise(&whole, inflation) + cost + fit_literal_price(fit);
    combiner_close(&whole);
    return holds;
}

static void find_rule(struct member_search *search)
{
    struct fit *fit = search->fit;
    double test_cost = TEST_COST + log((double)search->quantities.count);
    search->inflation = sampling_inflation(&search->combiner);
    search->test_cost = sqrt(search->inflation) * test_cost;
    double bar = best_promise(&search->combiner, search->inflation) + LEAD + fit_literal_price(fit);
    search->best.merit = bar;
    if (fit->search->settings->max_body > 1) {
        add_measures(search);
    }
    search_tests(search);
    search_orders(search);
    uint32_t at = search->best.merit > bar ? rule_make_column(search, &search->best) : NO_COLUMN;
    if (at != NO_COLUMN && is_confirmed(search, &fit->window->columns.items[at], test_cost) &&
        fit_allows(fit, &(struct body){1, {at}}) && rule_prove(search, &search->best, at)) {
        combine_admit(fit, at, is_cleared(search, &search->best));
    } else if (at != NO_COLUMN) {
        window_retire(fit->window, at);
    }
}

static void search_table(struct fit *fit, struct member_table *table)
{
    struct member_search search = {fit, table, combiner_open(fit, table->since),
                                   .standings =
                                       mem_alloc(table->fields.count, sizeof *search.standings)};
    keep_the_held(&search);
    for (uint32_t at = 0; at < table->fields.count; at++) {
        search.standings[at] = standing_of(fit, &table->fields.items[at]);
        if (search.standings[at].column != NO_COLUMN) {
            VEC_PUSH(&search.quantities,
                     (struct quantity){&table->fields.items[at].column, MEASURE_NONE, {at, at}});
        }
    }
    if (search.quantities.count > 0 && search.combiner.points.count >= FEWEST_POINTS) {
        find_rule(&search);
    }
    for (size_t i = 0; i < search.quantities.count; i++) {
        measure_free(search.quantities.items[i].kind != MEASURE_NONE
                         ? search.quantities.items[i].column
                         : NULL);
    }
    free(search.quantities.items);
    free(search.standings);
    free(search.ranges);
    combiner_close(&search.combiner);
}

/* Whether it reads one of the table's fields, or counts its members, by the names that users know.
 */
static bool clause_reads(const struct fit *fit, const struct clause *clause,
                         const struct member_table *table)
{
    bool found = false;
    for (size_t i = 0; i < clause->body.count; i++) {
        const char *const *names = NULL;
        for (size_t k = feature_fields(fit->window->columns.items[clause->body.columns[i]].feature,
                                       &names);
             k-- > 0;) {
            for (size_t at = 0; at < table->fields.count; at++) {
                const char *field = table->fields.items[at].column.feature->text.field;
                size_t length = strlen(names[k]);
                found = found || (strncmp(names[k], field, length) == 0 &&
                                  (field[length] == '\0' || field[length] == '.'));
            }
        }
    }
    return found;
}

/* The usable compound that promises most, or NO_COLUMN. */
static uint32_t best_compound(struct fit *fit)
{
    struct combiner whole = {fit, .points = fit->points};
    uint32_t best = NO_COLUMN;
    double most = 0;
    for (size_t i = 0; i < fit->usable.count; i++) {
        const struct column *column = &fit->window->columns.items[fit->usable.items[i]];
        double promise =
            feature_is_compound(column->feature) ? combiner_promise(&whole, column, 1) : 0;
        best = promise > most ? fit->usable.items[i] : best;
        most = fmax(most, promise);
    }
    return best;
}

/* Clauses that were making up for a rule cancel out beside it, and then none can go alone. Returns
 * whether one clause has replaced those that are withdrawn, which came to `now` nats. */
static bool replace_clauses(struct fit *fit, const slot_list *withdrawn, double now)
{
    uint32_t column = best_compound(fit);
    if (column == NO_COLUMN || !fit_allows(fit, &(struct body){1, {column}})) {
        return false;
    }
    struct growth growth = growth_on(fit, &column, 1);
    struct tree tree = {0};
    struct draft draft = draft_grow(fit, &growth, &tree);
    bool is_better =
        draft_merit(&draft) > 0 && tree.nodes.items[0].loss - draft_merit(&draft) < now;
    tree_free(&tree);
    for (size_t at = 0, next = 0; at < fit->model->clauses.count; at++) {
        bool goes = next < withdrawn->count && withdrawn->items[next] == at;
        is_better = is_better &&
                    (goes || !body_equal(&fit->model->clauses.items[at].body, &draft.clause.body));
        next += goes;
    }
    if (!is_better) {
        clause_free(&draft.clause);
        return false;
    }
    fit_install(fit, withdrawn->items[0], &draft);
    for (size_t i = withdrawn->count; i-- > 1;) {
        fit_drop(fit, withdrawn->items[i]);
    }
    return true;
}

/* Clauses on the table's fields may hold most of what a rule would say, and say it worse. So it is
 * also searched for in their absence. */
static void search_without_clauses(struct fit *fit, struct member_table *table, bool may_replace)
{
    slot_list withdrawn = {0};
    double now = fit->loss;
    for (uint32_t at = 0; at < fit->model->clauses.count; at++) {
        const struct clause *clause = &fit->model->clauses.items[at];
        if (!clause->inherited && clause_reads(fit, clause, table)) {
            VEC_PUSH(&withdrawn, at);
            now += clause_cost(fit, clause);
            fit_withdraw(fit, at);
        }
    }
    if (withdrawn.count > 0) {
        fit_settle(fit);
        search_table(fit, table);
        bool is_replaced =
            may_replace && withdrawn.count > 1 && replace_clauses(fit, &withdrawn, now);
        for (size_t i = 0; !is_replaced && i < withdrawn.count; i++) {
            fit_scale(fit, withdrawn.items[i], 1);
        }
        fit_settle(fit);
    }
    free(withdrawn.items);
}

void combine_members(struct fit *fit, bool may_revise)
{
    member_tables *tables = &fit->window->members;
    if (fit->search->fits % SEARCHED_EVERY != 0) {
        return;
    }
    members_tidy(tables, fit->window->seen);
    size_t usable = fit->usable.count;
    for (size_t turn = 0; turn < SEARCHED_TABLES && turn < tables->count; turn++) {
        struct member_table *table =
            &tables->items[(fit->search->fits / SEARCHED_EVERY * SEARCHED_TABLES + turn) %
                           tables->count];
        search_without_clauses(fit, table, may_revise && !fit->search->is_audited);
        search_table(fit, table);
    }
    if (fit->usable.count > usable) {
        add_single_columns(fit, 1);
    }
}

void combine_whole_members(struct fit *fit)
{
    member_tables *tables = &fit->window->members;
    members_tidy(tables, fit->window->seen);
    for (size_t at = 0; at < tables->count; at++) {
        if (tables->items[at].since == 0) {
            search_table(fit, &tables->items[at]);
        }
    }
}
