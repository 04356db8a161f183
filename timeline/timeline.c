#include "timeline/timeline.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include <assert.h>

static const double YEAR_S = 366 * 86400.0;

struct timeline *timeline_hold(struct timeline *timeline)
{
    if (timeline != NULL) {
        timeline->holders++;
    }
    return timeline;
}

void timeline_release(struct timeline *timeline)
{
    if (timeline != NULL && --timeline->holders == 0) {
        free(timeline->marks.bytes);
        free(timeline->meetings);
        free(timeline);
    }
}

/* All but the count of holders, which another thread may be changing. */
static void copy_members(struct timeline *to, const struct timeline *from)
{
    size_t start = offsetof(struct timeline, id);
    memcpy((char *)to + start, (const char *)from + start, sizeof *to - start);
}

struct timeline *timeline_own(struct timeline **timeline)
{
    struct timeline *shared = *timeline;
    if (shared != NULL && shared->holders == 1) {
        return shared;
    }
    struct timeline *own = *timeline = mem_alloc(1, sizeof *own);
    own->holders = 1;
    if (shared != NULL) {
        copy_members(own, shared);
        own->marks.bytes = mem_copy(own->marks.bytes, own->marks.room, marks_stride(&own->marks));
        own->meetings = mem_copy(own->meetings, own->meeting_room, sizeof *own->meetings);
        timeline_release(shared);
    }
    return own;
}

size_t timeline_bytes(const struct timeline *timeline)
{
    enum { ALLOCATORS_BYTES = 48 };
    return timeline == NULL ? 0
                            : sizeof *timeline + ALLOCATORS_BYTES +
                                  timeline->marks.room * marks_stride(&timeline->marks) +
                                  timeline->meeting_room * sizeof(struct meeting);
}

void timeline_prefetch(const struct timeline *timeline)
{
    enum { LINE_BYTES = 64, MOST_BYTES = 512 };
    if (timeline == NULL) {
        return;
    }
    size_t bytes = timeline->marks.count * marks_stride(&timeline->marks);
    for (size_t back = 1; back <= bytes && back < MOST_BYTES; back += LINE_BYTES) {
        __builtin_prefetch(timeline->marks.bytes + bytes - back);
    }
    if (timeline->meeting_count > 0) {
        __builtin_prefetch(timeline->meetings + timeline->meeting_count / 2);
    }
}

size_t timeline_seek(const struct timeline *timeline, size_t slot, uint32_t code)
{
    size_t low = 0;
    for (size_t high = timeline->meeting_count; low < high;) {
        size_t middle = (low + high) / 2;
        const struct meeting *meeting = &timeline->meetings[middle];
        bool is_before = ((uint64_t)meeting->slot << 32 | meeting->code) < (slot << 32 | code);
        low = is_before ? middle + 1 : low;
        high = is_before ? high : middle;
    }
    return low;
}

static bool is_meeting(const struct timeline *timeline, size_t at, size_t slot, uint32_t code)
{
    return at < timeline->meeting_count && timeline->meetings[at].slot == slot &&
           timeline->meetings[at].code == code;
}

const struct meeting *timeline_meeting(const struct timeline *timeline, size_t slot, uint32_t code)
{
    size_t at = timeline_seek(timeline, slot, code);
    return is_meeting(timeline, at, slot, code) ? &timeline->meetings[at] : NULL;
}

/* Opens a place for a new meeting that belongs before `at`, and returns it. */
static size_t open_place(struct timeline *timeline, size_t slot, size_t at)
{
    size_t first = timeline->meeting_count >= MOST_MET ? timeline_seek(timeline, slot, 0) : 0;
    size_t end = timeline->meeting_count >= MOST_MET ? timeline_seek(timeline, slot + 1, 0) : 0;
    size_t vacant = first;
    if (end - first >= MOST_MET) {
        uint32_t longest = 0;
        for (size_t i = first; i < end; i++) {
            uint32_t away = (uint32_t)timeline->events - timeline->meetings[i].event;
            vacant = away > longest ? i : vacant;
            longest = away > longest ? away : longest;
        }
    } else {
        if (timeline->meeting_count == timeline->meeting_room) {
            struct meeting *old = timeline->meetings;
            timeline->meeting_room += 1 + timeline->meeting_room / 4;
            timeline->meetings = mem_alloc(timeline->meeting_room, sizeof *old);
            if (old != NULL) {
                memcpy(timeline->meetings, old, timeline->meeting_count * sizeof *old);
            }
            free(old);
        }
        vacant = timeline->meeting_count++;
    }
    struct meeting *all = timeline->meetings;
    if (vacant < at) {
        memmove(all + vacant, all + vacant + 1, (--at - vacant) * sizeof *all);
    } else {
        memmove(all + at + 1, all + at, (vacant - at) * sizeof *all);
    }
    return at;
}

/* A late event leaves the time alone, unless that was a year ahead and so was wrong. */
static void meet(struct timeline *timeline, size_t slot, uint32_t code, double time_s)
{
    size_t at = timeline_seek(timeline, slot, code);
    if (!is_meeting(timeline, at, slot, code)) {
        at = open_place(timeline, slot, at);
        timeline->meetings[at] = (struct meeting){code, (uint16_t)slot, .time_s = time_s};
    }
    struct meeting *meeting = &timeline->meetings[at];
    double gap_s = time_s - meeting->time_s;
    meeting->times = (uint16_t)(meeting->times + (meeting->times < UINT16_MAX));
    meeting->event = (uint32_t)timeline->events;
    if (gap_s >= 0 || gap_s < -YEAR_S) {
        meeting->gap_s = (float)gap_s;
        meeting->time_s = time_s;
    }
}

void timeline_add(struct timeline *timeline, double time_s, const struct contents *contents)
{
    double since_s = time_s - timeline->first_s;
    if (timeline->events == 0 || (timeline->events == 1 && fabs(since_s) > YEAR_S) ||
        (since_s < 0 && since_s > -YEAR_S)) {
        timeline->first_s = time_s;
    }
    timeline->events++;
    marks_add(&timeline->marks, time_s, contents, MOST_MARKS);
    for (size_t slot = 0; slot < contents->code_count; slot++) {
        if (contents->codes[slot] != CODE_NONE) {
            meet(timeline, slot, contents->codes[slot], time_s);
        }
    }
}

static bool has_codes(const struct timeline *timeline, size_t slot, uint32_t code)
{
    const struct mark_list *marks = &timeline->marks;
    bool has = slot < marks->codes;
    for (size_t i = 0; !has && i < timeline->meeting_count; i++) {
        has = timeline->meetings[i].code == code;
    }
    return has;
}

void timeline_clear_codes(struct timeline **timeline, size_t slot, uint32_t code)
{
    if (*timeline == NULL ||
        !has_codes(*timeline, slot,
                   code)) { /* a code that is in a mark apart is among the latest met */
        return;
    }
    struct timeline *own = timeline_own(timeline);
    uint32_t kept = 0;
    for (size_t i = 0; i < own->meeting_count; i++) {
        own->meetings[kept] = own->meetings[i];
        kept += own->meetings[i].slot != slot && own->meetings[i].code != code;
    }
    own->meeting_count = kept;
    for (size_t at = 0; at < own->marks.count; at++) {
        uint32_t *codes = mark_codes(&own->marks, marks_at(&own->marks, at));
        for (size_t i = 0; i < own->marks.codes; i++) {
            codes[i] = i == slot || codes[i] == code ? CODE_NONE : codes[i];
        }
    }
}

void timeline_archive(struct archive *archive, struct timeline **timeline)
{
    enum { MOST_ROOM = 1 << 16 };
    if (!archive_small(archive, *timeline != NULL, 1)) {
        return;
    }
    assert(archive_loading(archive) || *timeline != NULL);
    struct timeline copy = {0};
    struct timeline *own = archive_loading(archive) ? timeline_own(timeline) : &copy;
    if (!archive_loading(archive)) {
        copy_members(&copy, *timeline);
    }
    archive_array(archive, &own->id, 1, sizeof own->id);
    archive_u64(archive, &own->events);
    archive_u64(archive, &own->seen_at);
    archive_double(archive, &own->first_s);
    archive_double(archive, &own->latitude);
    marks_archive(archive, &own->marks);
    own->meeting_room = archive_small(archive, own->meeting_room, MOST_ROOM);
    own->meeting_count = archive_small(archive, own->meeting_count, own->meeting_room);
    if (archive_loading(archive) && own->meeting_room > 0) {
        own->meetings = mem_alloc(own->meeting_room, sizeof *own->meetings);
    }
    archive_array(archive, own->meetings, own->meeting_count, sizeof *own->meetings);
}
