/* Writes the PTX of each candidate into a folder, as N.ptx. Fails if none compiles.
 *
 * usage: write_ptx FOLDER FILE.cu... */
#include "common/file.h"
#include "common/text.h"
#include "evaluator/compile/binary.h"

#include <stdio.h>
#include <stdlib.h>

static bool write_ptx(const char *from, const char *to, const Hardware *hardware, Error *error) {
    char *source = file_read_text(from, 1 << 20, error);
    if (!source) return false;
    Diagnostics diagnostics;
    Binary *binary = binary_compile(source, NULL, hardware, &diagnostics);
    bool written = binary ? file_write_text(to, binary->module->text, error)
                          : error_set(error, "%s: %s", from, diagnostics.faults[0].message);
    binary_free(binary);
    free(source);
    return written;
}

int main(int count, char **words) {
    Error error;
    Hardware hardware;
    if (!hardware_find(HARDWARE_DEFAULT, &hardware, &error)) return EXIT_FAILURE;
    int written = 0;
    for (int i = 2; i < count; i++) {
        char *path = string_format("%s/%d.ptx", words[1], i);
        if (write_ptx(words[i], path, &hardware, &error))
            written++;
        else
            fprintf(stderr, "write_ptx: %s\n", error.message);
        free(path);
    }
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
