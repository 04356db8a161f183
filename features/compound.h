/* Features that are made of others: from the fields of members, and from two nested fields.
 *
 * A member field is held as a feature that is never a column, and only says how it is read:
 *
 *     count { Parcels, X : parcels(S, Parcels), kg(Parcels) = X }
 *     count { X, X : @item(S, route, _) = X }
 *
 * The tuple is the member and its value. In the second, the members are plain values. */
#ifndef FEATURES_COMPOUND_H
#define FEATURES_COMPOUND_H

#include "features/feature.h"

/* Whether a feature has that form. */
bool is_member_field(const struct feature *field);

static inline bool member_is_plain(const struct feature *field)
{
    const struct blp_term *tuple = field->literal->aggregate.tuple;
    return blp_term_equal(tuple[0], tuple[1]);
}

/* Whether two fields are of the same members. Plain values have no other field. */
bool members_are_the_same(const struct feature *left, const struct feature *right);

/* A member's field, or a measure of two. */
struct member_quantity {
    enum measure_kind kind; /* MEASURE_NONE for one */
    const struct feature *fields[2];
};

struct member_test {
    struct member_quantity quantity;
    enum blp_comparison comparison;
    struct blp_term value;
};

/* Each is NULL if the language cannot say it. */

/* Over the members that pass the tests. `value` is NULL for a count. */
struct feature *compound_of_members(enum blp_aggregate_kind kind,
                                    const struct member_quantity *value,
                                    const struct member_test *tests, size_t count,
                                    const struct background *background);

/* That a member with one value comes before a member with another. */
struct feature *compound_of_order(const struct feature *field, struct blp_term first,
                                  struct blp_term second, const struct background *background);

/* A measure of two features that are each one value, at the top or at the end of some links. */
struct feature *compound_of_pair(enum measure_kind kind, const struct feature *left,
                                 const struct feature *right, const struct background *background);

/* Whether it can be one of those two. */
bool compound_takes(const struct feature *feature);

#endif
