/* Seeded requests about made-up shipments. Half of the fields are numbers and half are categories,
 * in no order. Six bear on the label. Situations come from a pool, so that making a request costs
 * the client little, but each request has a label drawn afresh and an id that is new and random. */
#ifndef BENCH_RIG_WORKLOAD_H
#define BENCH_RIG_WORKLOAD_H

#include "base/buffer.h"
#include "base/random.h"

struct shipment {
    char *data; /* a JSON object */
    double risk;
};

struct workload {
    VEC(struct shipment) pool;
    struct random random;
    struct buffer scratch;
};

/* Workloads with different seeds have the same pool and different ids. */
struct workload workload_new(size_t fields, uint64_t seed);
void workload_free(struct workload *workload);

/* Appends one request. */
typedef void request_writer(struct workload *workload, struct buffer *out);

request_writer write_score, write_score_with_id, write_learn, write_sync;
/* For Redis. XADD stores a whole `learn` line as one value, which is the least work for it. GET
 * fetches the short value that SET stored. */
request_writer write_xadd, write_set, write_get;

#endif
