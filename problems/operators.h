/* The ATen operators that have reference kernels. */
#pragma once

#include <stddef.h>

/* Names by index, such as "aten.add.Tensor", then NULL. */
const char *operator_name(size_t index);
