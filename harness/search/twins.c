#include "harness/search/twins.h"

#include <math.h>

/* A job carries no more digests than this. */
enum { RECENT = 4096 };

char *twins_known(const Population *population) {
    Text known = {0};
    for (size_t i = population->members.count, count = 0; i-- && count < RECENT;) {
        const Member *member = &population->members.items[i];
        if (!isfinite(member->time_us) || !*member->digest) continue;
        text_printf(&known, "%s%s", count++ ? " " : "", member->digest);
    }
    return known.data;
}

bool twins_resolve(const Search *search, Verdict *verdict, bool *found, Error *error) {
    const Member *twin = search->population.members.items, *end = twin + search->population.members.count;
    *found = true;
    if (!string_among(VERDICT_SAME_PTX, verdict->checks)) return true;
    while (twin < end && !(isfinite(twin->time_us) && string_equals(twin->digest, verdict->digest))) twin++;
    *found = twin < end;
    if (!*found) return true;
    Candidate *earlier = archive_candidate(search->options->archive, twin->id, error);
    if (!earlier) return false;
    *verdict = earlier->verdict;
    if (!verdict->quick) {
        verdict->quick = true;
        verdict->time_us = twin->quick_us;
        verdict->timing = (Timing){0};
    }
    verdict->checks[0] = '\0';
    verdict_add_check(verdict, "compile");
    verdict_add_check(verdict, VERDICT_SAME_PTX);
    candidate_free(earlier);
    return true;
}
