/* Text files built into the binary by whet_embed (cmake/Embed.cmake). A table is sorted by name, and ends with a row
 * of NULLs. */
#pragma once

typedef struct {
    const char *name; /* relative to the embedded folder */
    const char *text;
} EmbeddedFile;

/* The text of the file, or NULL. */
const char *embedded_find(const EmbeddedFile *files, const char *name);
