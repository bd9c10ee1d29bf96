#include "harness/search/state.h"

#include "common/clock.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum { SAVE_SECONDS = 2 };

/* `timeout` and `sudo` can deliver one interrupt twice. */
static const double ECHO_SECONDS = 0.25;

double search_seconds(const Search *search) {
    return search->options->earlier_seconds + clock_seconds() - search->started;
}

static double time_of(const Member *member) { return member ? member->time_us : INFINITY; }

Summary search_summary(const Search *search) {
    const Population *population = &search->population;
    const Member *best = population_best(population), *unaudited = population_unaudited(population);
    Summary summary = {
        .candidates = population->proposals,
        .start_us = time_of(population_first(population, ORIGIN_REFERENCE)),
        .starting_kernel_us = time_of(population_first(population, ORIGIN_STARTING_KERNEL)),
        .best_us = time_of(best),
        .floor_us = population->floor_us > 0 ? population->floor_us : INFINITY,
        .best = best ? best->id : 0,
        .best_origin = best ? best->origin : ORIGIN_REFERENCE,
        .unaudited = unaudited ? unaudited->id : 0,
        .unaudited_us = unaudited ? unaudited->unaudited_us : INFINITY,
        .seconds = search_seconds(search),
        .spending = search->spending,
        .stop = search->stop,
    };
    for (size_t i = 0; i < population->members.count; i++) {
        const Member *member = &population->members.items[i];
        if (isfinite(member->time_us)) summary.ok += member->proposals;
        if (member->standing == MEMBER_UNJUDGED) summary.pending += member->proposals;
    }
    return summary;
}

void search_note(const Search *search, const char *format, ...) {
    char note[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    search->options->observer.on_note(search->options->observer.context, note);
}

static void take_interrupt(Search *search) {
    *search->options->interrupt = 0;
    if (search->interrupted > 0) {
        search->quit = search->quit || clock_seconds() - search->interrupted > ECHO_SECONDS;
        return;
    }
    search->interrupted = clock_seconds();
    search->stop = STOP_INTERRUPTED;
    search_note(search, "Interrupted: finishing the evaluations in hand. Interrupt again to stop at once.");
}

void search_tick(Search *search, const char *activity) {
    const SearchOptions *options = search->options;
    if (*options->interrupt) take_interrupt(search);
    if (clock_seconds() - search->saved > SAVE_SECONDS) {
        Error ignored; /* if the archive is broken, the next write that matters will say so */
        archive_set_progress(options->archive, options->run, search_seconds(search), NULL, &ignored);
        search->saved = clock_seconds();
    }
    Summary summary = search_summary(search);
    options->observer.on_tick(options->observer.context, activity, &summary);
}

/* The tuner builds on its lowest score. A measured time may be low by luck, so none is let under the best's. */
static void share_score(Search *search, const Member *member, const Member *best) {
    double least = best && best != member ? best->time_us * 1.001 : 0;
    if (member->standing != MEMBER_UNJUDGED) tuner_score(search->tuner, member->id, fmax(member->time_us, least));
}

void search_share_score(Search *search, const Member *member) {
    if (!search->tuner) return;
    share_score(search, member, search->options->target->measured ? population_best(&search->population) : NULL);
}

void search_share_scores(Search *search) {
    if (!search->tuner || !search->options->target->measured) return;
    const Member *best = population_best(&search->population);
    for (size_t i = 0; i < search->population.members.count; i++)
        share_score(search, &search->population.members.items[i], best);
}

bool search_admit(void *context, const Candidate *candidate, Error *error) {
    (void)error;
    Search *search = context;
    population_add(&search->population, candidate);
    const Member *member = population_find(&search->population, candidate->id);
    if (!search->tuner || !member) return true;
    /* Other values will seldom mend a kernel that a model got wrong. */
    if (member->origin == ORIGIN_MODEL && member->standing == MEMBER_REJECTED) return true;
    tuner_observe(search->tuner, candidate->id, candidate->source);
    search_share_score(search, member);
    return true;
}

bool search_add(Search *search, const Proposal *proposal, Error *error) {
    const SearchOptions *options = search->options;
    int64_t id;
    if (!archive_add_candidate(options->archive, options->run, proposal, &id, error)) return false;
    Candidate *candidate = archive_candidate(options->archive, id, error);
    bool added = candidate && search_admit(search, candidate, error);
    if (added && candidate->judged) {
        Summary summary = search_summary(search);
        options->observer.on_verdict(options->observer.context, candidate, &summary);
    }
    candidate_free(candidate);
    return added;
}

Request search_request(const Search *search, const char *source) {
    const SearchOptions *options = search->options;
    return (Request){.problem = options->problem,
                     .source = source,
                     .target = options->target,
                     .sizes = options->sizes,
                     .allowance = options->allowance};
}
