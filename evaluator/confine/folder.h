/* The one rule on what may be read. Private to confine/. Safe in a signal handler. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* An absolute path makes `openat` ignore its descriptor, so this one can tell a filter that the path was checked. */
enum { FOLDER_CHECKED = 0x77686574 };

/* Whether `path` is absolute and under `folder`, by its text alone. `plain` is then the path with no "." or "..". */
bool folder_holds(const char *folder, const char *path, char plain[PATH_MAX]);

/* Opens a regular file or a directory under `folder` for reading, or gives -1. */
int folder_open(const char *folder, const char *path);
