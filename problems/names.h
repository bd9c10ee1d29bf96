/* Which names a problem file may use. */
#pragma once

#include "common/error.h"

/* A problem's name ends up in file names and comments. */
bool name_check_problem(const char *name, Error *error);
bool name_check_identifier(const char *name, Error *error);
/* An identifier that can name a parameter of `solve`: one that neither C++, CUDA nor the generated code has taken. */
bool name_check_parameter(const char *name, Error *error);
