#include "report/members.h"

#include "blp/print.h"
#include "features/measure.h"

enum { MOST_NODES = BLP_MAX_LITERALS + 1, SELF = 0, NO_NODE = MOST_NODES };

/* What a literal reaches: a key of an earlier node, or a measure of two. */
struct node {
    struct blp_term name; /* the variable that stands for it, if any */
    struct blp_term key;
    enum blp_function function;
    size_t from[2];
};

struct tree {
    struct node nodes[MOST_NODES];
    size_t count;
    struct {
        size_t node;
        enum blp_comparison comparison;
        struct blp_term value;
    } tests[BLP_MAX_LITERALS];
    size_t test_count;
};

static size_t find_node(const struct tree *tree, struct blp_term name)
{
    for (size_t at = 0; at < tree->count; at++) {
        if (blp_term_equal(tree->nodes[at].name, name)) {
            return at;
        }
    }
    return NO_NODE;
}

static bool add_test(struct tree *tree, size_t node, enum blp_comparison comparison,
                     struct blp_term value)
{
    tree->tests[tree->test_count].node = node;
    tree->tests[tree->test_count].comparison = comparison;
    tree->tests[tree->test_count++].value = value;
    return node != NO_NODE && comparison != BLP_BARE && value.kind != BLP_VARIABLE;
}

static bool add_literal(struct tree *tree, const struct blp_literal *literal)
{
    const struct blp_atom *atom = &literal->atom;
    if (literal->negated || literal->subject == BLP_OF_AGGREGATE ||
        (literal->subject == BLP_OF_ATOM && atom->arity == 0)) {
        return false;
    }
    if (literal->subject == BLP_OF_TERM) {
        return add_test(tree, find_node(tree, literal->term), literal->comparison, literal->right);
    }
    bool is_measure = literal->function != BLP_NO_FUNCTION && atom->arity == 2;
    bool is_item = blp_is_item(atom) && atom->args[1].kind == BLP_SYMBOL &&
                   atom->args[2].kind == BLP_VARIABLE && find_node(tree, atom->args[2]) == NO_NODE;
    bool is_link = !is_measure && atom->arity == 2 && literal->comparison == BLP_BARE;
    struct node node = {
        .key = is_item ? atom->args[1] : atom->name,
        .function = literal->function,
        .from = {find_node(tree, atom->args[0]), find_node(tree, atom->args[is_measure])}};
    if (node.from[0] == NO_NODE || node.from[1] == NO_NODE ||
        blp_is_measure(atom->name) != (is_measure || is_item) ||
        !(is_measure || is_item || is_link || atom->arity == 1)) {
        return false;
    }
    bool is_bare = literal->comparison == BLP_BARE;
    struct blp_term value = is_link ? atom->args[1] : is_bare ? blp_boolean(true) : literal->right;
    enum blp_comparison comparison = is_bare ? BLP_EQUAL : literal->comparison;
    bool binds =
        comparison == BLP_EQUAL && value.kind == BLP_VARIABLE && find_node(tree, value) == NO_NODE;
    node.name = binds ? value : node.name;
    tree->nodes[tree->count++] = node;
    return binds || add_test(tree, tree->count - 1, comparison, value);
}

/* Whether the node, or both sides of its measure, are reached by way of the member. */
static bool lies_beyond(const struct tree *tree, size_t at, size_t member)
{
    const struct node *node = &tree->nodes[at];
    bool beyond = at != SELF;
    for (size_t i = 0; beyond && i <= (node->function != BLP_NO_FUNCTION); i++) {
        beyond =
            node->from[i] == member || (tree->nodes[node->from[i]].function == BLP_NO_FUNCTION &&
                                        lies_beyond(tree, node->from[i], member));
    }
    return beyond;
}

/* The furthest that has all the tests and the value, or is itself what is counted. NO_NODE if the
 * body has a part that the words would leave out. */
static size_t find_member(const struct tree *tree, size_t value, bool counts)
{
    size_t member = counts ? value : tree->nodes[value].from[0];
    for (bool fits = false; !fits; member = fits ? member : tree->nodes[member].from[0]) {
        fits = counts || lies_beyond(tree, value, member);
        for (size_t i = 0; i < tree->test_count; i++) {
            fits = fits && lies_beyond(tree, tree->tests[i].node, member);
        }
        if (!fits && (counts || member == SELF)) {
            return NO_NODE;
        }
    }
    bool is_used[MOST_NODES] = {0};
    is_used[value] = true;
    for (size_t i = 0; i < tree->test_count; i++) {
        is_used[tree->tests[i].node] = true;
    }
    for (size_t at = tree->count; at-- > 1;) {
        is_used[tree->nodes[at].from[0]] = is_used[tree->nodes[at].from[1]] = true;
        member = is_used[at] ? member : NO_NODE;
    }
    return member;
}

/* From `start`, which is not named. */
static void print_node(struct buffer *out, const struct tree *tree, size_t at, size_t start)
{
    const struct node *node = &tree->nodes[at];
    if (node->function != BLP_NO_FUNCTION) {
        print_node(out, tree, node->from[0], start);
        buffer_puts(out, measure_joint(measure_of_function(node->function)));
        print_node(out, tree, node->from[1], start);
    } else if (at != SELF) {
        if (node->from[0] != start && node->from[0] != SELF) {
            print_node(out, tree, node->from[0], start);
            buffer_put(out, '.');
        }
        blp_print_term(out, node->key, NULL);
    }
}

static void print_tests(struct buffer *out, const struct tree *tree, size_t member)
{
    static const char *const WORDS[] = {"",          " = ",    " other than ", " under ",
                                        " at most ", " over ", " at least "};
    for (size_t i = 0; i < tree->test_count; i++) {
        const struct node *node = &tree->nodes[tree->tests[i].node];
        buffer_puts(out, i == 0 ? " with " : " and ");
        if (node->function == BLP_FUNCTION_SAME && tree->tests[i].comparison == BLP_EQUAL) {
            print_node(out, tree, node->from[0], member);
            buffer_puts(out, blp_term_equal(tree->tests[i].value, blp_boolean(true))
                                 ? " the same as "
                                 : " different from ");
            print_node(out, tree, node->from[1], member);
        } else {
            print_node(out, tree, tree->tests[i].node, member);
            buffer_puts(out, WORDS[tree->tests[i].comparison]);
            blp_print_term(out, tree->tests[i].value, NULL);
        }
    }
}

bool words_for_members(struct buffer *out, const struct blp_aggregate *aggregate,
                       struct blp_term self)
{
    static const char *const OPENINGS[] = {"number of ", "lowest ", "highest ",
                                           "",           "total ",  "mean "};
    struct tree tree = {.nodes = {{.name = self}}, .count = 1};
    bool fits = aggregate->width == 1;
    for (size_t i = 0; fits && i < aggregate->body.count; i++) {
        fits = add_literal(&tree, &aggregate->body.literals[i]);
    }
    bool counts = aggregate->kind == BLP_COUNT;
    size_t value = fits ? find_node(&tree, aggregate->tuple[0]) : NO_NODE;
    size_t member = value != NO_NODE && value != SELF ? find_member(&tree, value, counts) : NO_NODE;
    if (member == NO_NODE) {
        return false;
    }
    buffer_puts(out, OPENINGS[aggregate->kind]);
    if (!counts) {
        print_node(out, &tree, value, member);
        buffer_puts(out, member != SELF ? " of " : "");
    }
    print_node(out, &tree, member, SELF);
    print_tests(out, &tree, member);
    return true;
}
