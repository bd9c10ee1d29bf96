/* What `whet audit` has been given to judge. */
#pragma once

#include "common/json.h"
#include "common/memory.h"

typedef enum { SUBJECT_UNKNOWN, SUBJECT_CANDIDATE, SUBJECT_PROBLEM, SUBJECT_SOLUTION } SubjectKind;

typedef struct {
    char *path; /* or the name of a built-in problem */
    SubjectKind kind;
    cJSON *result; /* NULL until it is judged; docs/commands.md gives the members */
} Subject;

typedef LIST(Subject) Subjects;

/* Adds a file, a built-in problem, or what a folder holds, in the order of their names. In a folder, hidden entries,
 * links to folders and files of no kind above are passed over. What cannot be audited is added with an error. */
void subjects_add(Subjects *subjects, const char *path);
void subjects_free(Subjects *subjects);

/* Makes the result: the path and the kind of audit, then the members of `report`, which it frees. */
void subject_conclude(Subject *subject, cJSON *report);
void subject_fail(Subject *subject, const Error *error);
