#include "common/embedded.h"

#include "common/text.h"

const char *embedded_find(const EmbeddedFile *files, const char *name) {
    for (; files->name; files++)
        if (string_equals(files->name, name)) return files->text;
    return NULL;
}
