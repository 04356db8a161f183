#include "features/latest.h"

#include <string.h>

void latest_record(struct latest_labels *latest, uint64_t position, enum label label,
                   enum label was)
{
    uint64_t *marks = latest->marks;
    size_t at = 0;
    while (at < latest->count && marks[at] / 2 > position) {
        at++;
    }
    if (was != LABEL_NONE && at < latest->count && marks[at] / 2 == position) {
        memmove(&marks[at], &marks[at + 1], (--latest->count - at) * sizeof *marks);
    } else if (was != LABEL_NONE) {
        return;
    }
    if (label != LABEL_NONE && position > 0 && at < LATEST_LABELS) {
        latest->count += latest->count < LATEST_LABELS;
        memmove(&marks[at + 1], &marks[at], (latest->count - 1 - at) * sizeof *marks);
        marks[at] = 2 * position + (label == LABEL_ANOMALY);
    }
}

struct latest_state latest_state(const struct latest_labels *latest, uint64_t position)
{
    struct latest_state state = {0};
    if (latest->count > 0 && position > latest->marks[0] / 2) {
        state.age = position - latest->marks[0] / 2;
        state.count = (uint32_t)latest->count;
    }
    for (size_t word = 0; 64 * word < state.count; word++) {
        uint64_t bits = 0;
        for (size_t i = state.count - 64 * word < 64 ? state.count - 64 * word : 64; i-- > 0;) {
            bits = 2 * bits + (latest->marks[64 * word + i] & 1);
        }
        state.anomalies[word] = bits;
    }
    return state;
}

struct blp_term latest_anomalies(const struct latest_state *state, double labels)
{
    if (!(labels >= 1 && labels <= state->count)) {
        return (struct blp_term){0};
    }
    int anomalies = 0;
    for (size_t first = 0, count = (size_t)labels; first < count; first += 64) {
        anomalies += __builtin_popcountll(state->anomalies[first / 64]
                                          << (count - first < 64 ? 64 - (count - first) : 0));
    }
    return blp_number(anomalies);
}

void latest_archive(struct archive *archive, struct latest_labels *latest)
{
    latest->count = archive_small(archive, (unsigned)latest->count, LATEST_LABELS);
    archive_array(archive, latest->marks, latest->count, sizeof *latest->marks);
}

void latest_state_archive(struct archive *archive, struct latest_state *state)
{
    archive_u64(archive, &state->age);
    state->count = archive_small(archive, state->count, LATEST_LABELS);
    for (size_t i = 0; 64 * i < state->count; i++) {
        archive_u64(archive, &state->anomalies[i]);
    }
}
