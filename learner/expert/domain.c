#include "learner/expert/domain.h"

#include "base/unicode.h"
#include "features/feature.h"

/* Rules and fields are compared in this form: on one line, and without the spaces at the ends or
 * around a + or =. */
static void print_plainly(struct buffer *out, const char *name)
{
    for (const char *at = name; *at != '\0';) {
        size_t spaces = strspn(at, " \n");
        bool is_padding =
            at == name || strchr("+=", at[-1]) != NULL || strchr("+=", at[spaces]) != NULL;
        for (size_t i = 0; !is_padding && i < spaces; i++) {
            buffer_put(out, ' ');
        }
        at += spaces;
        size_t length = strcspn(at, " \n");
        buffer_append(out, at, length);
        at += length;
    }
}

void domain_print_rule(struct buffer *text, enum domain_kind kind, const char *subject)
{
    buffer_printf(text, "%d\t", (int)kind);
    print_plainly(text, subject);
    buffer_put(text, '\n');
}

void domain_parse(domain *rules, const char *text)
{
    while (text[0] >= '0' && text[0] <= '0' + DOMAIN_LOWERS && text[1] == '\t') {
        size_t length = strcspn(text + 2, "\n");
        struct arena arena = {0};
        const char *subject = unicode_compose(arena_text(&arena, text + 2, length), &arena);
        VEC_PUSH(rules, (struct domain_rule){(enum domain_kind)(text[0] - '0'), mem_text(subject)});
        arena_free(&arena);
        text += 2 + length + (text[2 + length] != '\0');
    }
}

void domain_free(domain *rules)
{
    for (size_t i = 0; i < rules->count; i++) {
        free(rules->items[i].subject);
    }
    free(rules->items);
    *rules = (domain){0};
}

static bool covers(const char *field, size_t length, const char *name)
{
    struct buffer plain = {0};
    if (strpbrk(name, " \n") != NULL) {
        print_plainly(&plain, name);
        name = buffer_text(&plain);
    }
    bool covered =
        strncmp(field, name, length) == 0 && (name[length] == '\0' || name[length] == '.');
    buffer_free(&plain);
    return covered;
}

static bool any_covered(const char *field, size_t length, char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (covers(field, length, names[i])) {
            return true;
        }
    }
    return false;
}

static bool has_all(const char *joined, char *const *names, size_t count)
{
    bool all = true;
    for (const char *part = joined; all && *part != '\0';) {
        size_t length = strcspn(part, "+");
        all = any_covered(part, length, names, count);
        part += length + (part[length] != '\0');
    }
    return all || any_covered(joined, strlen(joined), names, count); /* a name may have a + in it */
}

bool domain_allows(const domain *rules, const struct model *model, const struct window *window,
                   const struct body *added)
{
    if (rules->count == 0) {
        return true;
    }
    VEC(char *) names = {0};
    for (size_t i = 0; i <= model->clauses.count; i++) {
        const struct body *body = i < model->clauses.count ? &model->clauses.items[i].body : added;
        for (size_t j = 0; j < body->count; j++) {
            VEC_PUSH(&names, (char *)window->columns.items[body->columns[j]].feature->text.field);
        }
    }
    bool allowed = true;
    for (size_t i = 0; allowed && i < rules->count; i++) {
        allowed = rules->items[i].kind != DOMAIN_FORBIDDEN ||
                  !has_all(rules->items[i].subject, names.items, names.count);
    }
    free(names.items);
    return allowed;
}

static double cell_level(const struct cell *cell)
{
    return cell->weight.mean + (cell->fork != NULL ? cell->fork->centre : 0);
}

/* How far the favoured outcome stands above the other categories, or the lower ranges, times the
 * evidence on both sides. */
static double contrast(const struct fork *fork, uint32_t favoured)
{
    const struct cell *chosen = fork_find(fork, favoured);
    double sum = 0;
    for (size_t i = 0; chosen != NULL && i < fork->cells.count; i++) {
        const struct cell *other = &fork->cells.items[i];
        if (other->outcome >= CODE_FIRST && (fork->split.by_value || other->outcome < favoured)) {
            sum += (cell_level(chosen) - cell_level(other)) * chosen->mass * other->mass /
                   (chosen->mass + other->mass + 1e-9);
        }
    }
    return sum;
}

/* The subject's effect on the log-odds, summed over the forks that split it. */
static double effect(const struct fork *fork, const struct window *window, const char *subject)
{
    const struct column *column = &window->columns.items[fork->split.column];
    size_t length = strcspn(subject, "=");
    while (subject[length] != '\0' && !covers(subject, length, column->feature->text.field)) {
        length += 1 + strcspn(subject + length + 1, "="); /* a name may have a = in it */
    }
    const char *value = subject[length] == '=' ? subject + length + 1 : "true";
    struct blp_term counted = feature_counted_value(column->feature);
    double sum = 0;
    if (covers(subject, length, column->feature->text.field) && fork->split.by_value) {
        sum = contrast(fork, dictionary_find(&column->dictionary, blp_symbol(value)));
    } else if (covers(subject, length, column->feature->text.field)) {
        /* A count of members that have some other value is taken to count against this one. */
        bool opposite = counted.kind == BLP_SYMBOL && strcmp(counted.text, value) != 0;
        for (uint32_t outcome = OUTCOME_HIGH; outcome < split_span(window, fork->split);
             outcome++) {
            sum += (opposite ? -1 : 1) * contrast(fork, outcome);
        }
    }
    for (size_t i = 0; i < fork->cells.count; i++) {
        sum += fork->cells.items[i].fork != NULL
                   ? effect(fork->cells.items[i].fork, window, subject)
                   : 0;
    }
    return sum;
}

void domain_check(const domain *rules, const struct model *model, const struct window *window,
                  char *const *fields, size_t field_count, struct buffer *faults)
{
    static const char *const complaints[] = {"is forbidden but used", "is required but not used",
                                             "should raise the score but lowers it",
                                             "should lower the score but raises it"};
    for (size_t i = 0; i < rules->count; i++) {
        const struct domain_rule *rule = &rules->items[i];
        double sum = 0;
        for (size_t j = 0; rule->kind >= DOMAIN_RAISES && j < model->clauses.count; j++) {
            sum += effect(model->clauses.items[j].root, window, rule->subject);
        }
        bool broken =
            rule->kind <= DOMAIN_REQUIRED
                ? has_all(rule->subject, fields, field_count) == (rule->kind == DOMAIN_FORBIDDEN)
                : (rule->kind == DOMAIN_RAISES ? sum < 0 : sum > 0);
        if (broken) {
            buffer_printf(faults, "%s%s %s", faults->length > 0 ? "; " : "", rule->subject,
                          complaints[rule->kind]);
        }
    }
}
