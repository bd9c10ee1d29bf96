/* The names in a problem file: which are allowed, and finding a node by its name. */
#pragma once

#include "common/arena.h"
#include "common/error.h"

/* A problem's name ends up in file names and comments. */
bool name_check_problem(const char *name, Error *error);
bool name_check_identifier(const char *name, Error *error);
/* An identifier that can name a parameter of `solve`: one that neither C++, CUDA nor the generated code has taken. */
bool name_check_parameter(const char *name, Error *error);

/* A hash table, since a graph may have a hundred thousand nodes. It borrows the names, and lives in the arena. */
typedef struct {
    struct NameSlot *slots;
    size_t mask;
} NameTable;

NameTable name_table_new(Arena *arena, size_t most_names);
/* False if the name is there already. */
bool name_table_add(NameTable *table, const char *name, void *value);
/* NULL if it is not there. */
void *name_table_find(const NameTable *table, const char *name);
