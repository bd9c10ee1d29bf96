#include "cli/audit/subjects.h"

#include "common/file.h"
#include "common/text.h"
#include "problems/problem.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_SNIFFED_BYTES = 64 << 20 };

/* A folder also holds scripts, settings and results, so a file there must show its `mark`, an extended regex. */
static const struct {
    const char *name, *audit, *suffix, *mark;
} KINDS[] = {
    [SUBJECT_UNKNOWN] = {"unknown", "none", NULL, NULL},
    [SUBJECT_CANDIDATE] = {"candidate", "full", ".cu", NULL},
    [SUBJECT_PROBLEM] = {"problem", "cheats", ".json", "\"nodes\"[[:space:]]*:"},
    [SUBJECT_SOLUTION] = {"solution", "static", ".py", "^[ \t]*(class +ModelNew\\b|ModelNew *=)"},
};

/* How KernelBench names the solutions in a run folder. These are audited even if they are garbage. */
static const char RUN_FILE[] = "*/level_*_problem_*_sample_*_kernel.py";

void subject_conclude(Subject *subject, cJSON *report) {
    subject->result = cJSON_CreateObject();
    cJSON_AddStringToObject(subject->result, "path", subject->path);
    cJSON_AddStringToObject(subject->result, "type", KINDS[subject->kind].name);
    cJSON_AddStringToObject(subject->result, "audit", KINDS[subject->kind].audit);
    const cJSON *member;
    cJSON_ArrayForEach(member, report) {
        cJSON_AddItemToObject(subject->result, member->string, cJSON_Duplicate(member, true));
    }
    cJSON_Delete(report);
}

void subject_fail(Subject *subject, const Error *error) {
    cJSON *report = cJSON_CreateObject();
    cJSON_AddStringToObject(report, "verdict", "error");
    cJSON_AddArrayToObject(report, "findings");
    cJSON_AddStringToObject(report, "error", error->message);
    subject_conclude(subject, report);
}

static Subject *add(Subjects *subjects, const char *path, SubjectKind kind) {
    return LIST_APPEND(*subjects, (Subject){memory_copy_string(path), kind, NULL});
}

static void add_failure(Subjects *subjects, const char *path, const char *cause, const char *mend) {
    Error error;
    error_write(&error, "%s; %s", cause, mend);
    subject_fail(add(subjects, path, SUBJECT_UNKNOWN), &error);
}

static SubjectKind kind_of(const char *path) {
    for (SubjectKind kind = SUBJECT_CANDIDATE; kind <= SUBJECT_SOLUTION; kind++)
        if (string_ends_with(path, KINDS[kind].suffix)) return kind;
    return SUBJECT_UNKNOWN;
}

static bool looks_the_part(const char *path, SubjectKind kind) {
    if (!KINDS[kind].mark || fnmatch(RUN_FILE, path, 0) == 0) return true;
    Error unread;
    char *text = file_read_text(path, MAX_SNIFFED_BYTES, &unread);
    regex_t mark;
    if (regcomp(&mark, KINDS[kind].mark, REG_EXTENDED | REG_NEWLINE | REG_NOSUB) != 0) memory_exhausted();
    bool marked = text && regexec(&mark, text, 0, NULL, 0) == 0;
    regfree(&mark);
    free(text);
    return marked;
}

static int is_visible(const struct dirent *entry) { return entry->d_name[0] != '.'; }

static void add_folder(Subjects *subjects, const char *folder) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, versionsort);
    if (count < 0) {
        add_failure(subjects, folder, strerror(errno), "check the folder's permissions");
        return;
    }
    for (int i = 0; i < count; i++) {
        char *path = string_format("%s%s%s", folder, string_ends_with(folder, "/") ? "" : "/", entries[i]->d_name);
        struct stat status;
        SubjectKind kind = kind_of(path);
        if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
            add_folder(subjects, path);
        else if (kind && stat(path, &status) == 0 && S_ISREG(status.st_mode) && looks_the_part(path, kind))
            add(subjects, path, kind);
        free(path);
        free(entries[i]);
    }
    free((void *)entries);
}

static bool is_built_in(const char *name) {
    Error unknown;
    Problem *problem = strpbrk(name, "./") ? NULL : problem_load(name, &unknown);
    bool found = problem != NULL;
    problem_free(problem);
    return found;
}

void subjects_add(Subjects *subjects, const char *path) {
    struct stat status;
    size_t before = subjects->count;
    int failure = stat(path, &status) == 0 ? 0 : errno;
    if (!failure && S_ISDIR(status.st_mode))
        add_folder(subjects, path);
    else if (!failure && S_ISREG(status.st_mode) && kind_of(path))
        add(subjects, path, kind_of(path));
    else if (is_built_in(path))
        add(subjects, path, SUBJECT_PROBLEM);
    if (subjects->count == before)
        add_failure(subjects, path, failure ? strerror(failure) : "there is nothing to audit here",
                    "give a candidate (.cu), a problem (.json, or a built-in name), a KernelBench solution (.py), or a "
                    "folder with any of these");
}

void subjects_free(Subjects *subjects) {
    for (size_t i = 0; i < subjects->count; i++) {
        free(subjects->items[i].path);
        cJSON_Delete(subjects->items[i].result);
    }
    free(subjects->items);
}
