/* The values of subjects and columns, aggregates among them. */
#include "blp/logic/fields.h"
#include "blp/logic/prove.h"

/* Up to this many tuples are compared one by one, which spares most counts an index. */
enum { FEW_TERMS = 32 };

struct fold {
    struct blp_prover *prover;
    const struct blp_aggregate *aggregate;
    struct blp_term value;
    size_t count;
    double sum;
    struct blp_term few[FEW_TERMS];
    struct blp_atoms many;
};

static bool is_among_few(const struct fold *fold, const struct blp_term *tuple)
{
    size_t width = fold->aggregate->width;
    size_t kept = fold->count < FEW_TERMS / width ? fold->count : FEW_TERMS / width;
    for (size_t i = 0; i < kept; i++) {
        size_t same = 0;
        while (same < width && blp_term_equal(fold->few[i * width + same], tuple[same])) {
            same++;
        }
        if (same == width) {
            return true;
        }
    }
    return false;
}

static void count_tuple(struct fold *fold, const struct blp_term *bindings)
{
    size_t width = fold->aggregate->width;
    struct blp_term args[BLP_MAX_ARITY];
    struct blp_atom tuple = blp_atom_resolve(
        &(struct blp_atom){.args = fold->aggregate->tuple, .arity = width}, bindings, args);
    if (is_among_few(fold, args)) {
        return;
    }
    if (fold->count < FEW_TERMS / width) {
        memcpy(fold->few + fold->count++ * width, args, width * sizeof *args);
        return;
    }
    for (size_t i = 0; i < width; i++) {
        args[i].role = BLP_ANY_ROLE; /* it is names that are counted */
    }
    size_t before = fold->many.list.count;
    fold->count += blp_atoms_add(&fold->many, &tuple, &fold->prover->arena) == before;
}

static bool fold_solution(void *context, struct blp_term *bindings)
{
    struct fold *fold = context;
    enum blp_aggregate_kind kind = fold->aggregate->kind;
    struct blp_term term = blp_resolve(fold->aggregate->tuple[0], bindings);
    if (kind == BLP_COUNT) {
        count_tuple(fold, bindings);
    } else if (kind == BLP_THE) {
        bool alone = fold->value.kind == BLP_UNKNOWN || blp_term_equal(fold->value, term);
        fold->value = alone ? term : (struct blp_term){0};
        return alone;
    } else if (kind == BLP_SUM || kind == BLP_MEAN) {
        term = blp_as_number(term);
        fold->count += term.kind == BLP_NUMBER;
        fold->sum += term.kind == BLP_NUMBER ? term.number : 0;
    } else if ((term = blp_as_number(term)).kind == BLP_NUMBER &&
               !blp_compare(fold->value, kind == BLP_MIN ? BLP_AT_MOST : BLP_AT_LEAST, term)) {
        fold->value = term;
    }
    return true;
}

struct blp_term blp_subject_value(struct blp_prover *prover, const struct blp_literal *literal,
                                  struct blp_term *bindings)
{
    if (literal->subject == BLP_OF_TERM) {
        return blp_resolve(literal->term, bindings);
    }
    if (literal->function != BLP_NO_FUNCTION) {
        return blp_function_value(prover, literal, bindings);
    }
    if (literal->subject == BLP_OF_ATOM) {
        struct blp_term args[BLP_MAX_ARITY];
        struct blp_atom atom = blp_atom_resolve(&literal->atom, bindings, args);
        return blp_world_value(&prover->world, &atom);
    }
    struct fold fold; /* `few` is large, and is written before it is read */
    fold.prover = prover;
    fold.aggregate = &literal->aggregate;
    fold.value = (struct blp_term){0};
    fold.count = 0;
    fold.sum = 0;
    fold.many = (struct blp_atoms){0};
    blp_prove(prover, &literal->aggregate.body, bindings, literal->needs, fold_solution, &fold);
    blp_atoms_free(&fold.many);
    switch (literal->aggregate.kind) {
    case BLP_COUNT:
        return blp_number((double)fold.count);
    case BLP_SUM:
        return blp_computed_number(fold.sum);
    case BLP_MEAN:
        return fold.count > 0 ? blp_computed_number(fold.sum / (double)fold.count) : fold.value;
    default:
        return fold.value;
    }
}

struct blp_term blp_column_value(const struct blp_literal *literal, struct blp_term subject)
{
    if (literal->comparison == BLP_BARE || subject.kind == BLP_UNKNOWN) {
        return subject;
    }
    if (literal->comparison > BLP_UNEQUAL || literal->right.kind == BLP_NUMBER) {
        subject = blp_as_number(subject);
    }
    if (literal->comparison > BLP_UNEQUAL && subject.kind != BLP_NUMBER) {
        return (struct blp_term){0};
    }
    return blp_boolean(blp_compare(subject, literal->comparison, literal->right));
}
