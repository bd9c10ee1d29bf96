/* The results of `whet audit`. Every subject must have been judged. */
#pragma once

#include "cli/audit/subjects.h"
#include "cli/command.h"

/* A row for each subject, with its findings below it. */
void report_print_table(const Subjects *subjects);
void report_print_json(const Subjects *subjects);

/* That of the worst result. */
Status report_status(const Subjects *subjects);
