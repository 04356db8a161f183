/* Numbers that come in quotes. In a column of numbers, '2000' is 2000, unless the program has a row
 * for that text in the same field, which makes it a code. */
#ifndef BLP_NUMERALS_H
#define BLP_NUMERALS_H

#include "blp/program.h"

void blp_read_numeral(const struct blp_clause *clause, size_t column, struct blp_term *value);

/* The row for the columns' values, or BLP_NO_ROW. It changes those that it reads as numbers. */
static inline size_t blp_clause_match(const struct blp_clause *clause, struct blp_term *values)
{
    for (uint64_t rest = clause->table.numeric; rest != 0; rest &= rest - 1) {
        size_t column = (size_t)__builtin_ctzll(rest);
        if (values[column].kind == BLP_SYMBOL) {
            blp_read_numeral(clause, column, &values[column]);
        }
    }
    return blp_table_match(&clause->table, values);
}

#endif
