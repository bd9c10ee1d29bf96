/* The static audit of KernelBench solutions, which is written in audit/. The sources are parsed, and never run. */
#pragma once

#include "common/json.h"

enum { STATIC_AUDIT_MAX_BYTES = 1 << 20 };

/* Takes an array of sources, and gives an array of as many reports, each with `verdict`, `findings` and `launched`
 * (docs/static-audit.md). A source that defeats the audit is `unsupported`; this fails only if Python does not work.
 * The caller frees the result with cJSON_Delete. */
cJSON *static_audit(const cJSON *sources, Error *error);
