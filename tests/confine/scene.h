/* A temporary working folder for one test program:
 *
 *     secret.h  outside/secret.h  allowed-twin/secret.h    each holds SCENE_SECRET
 *     allowed/header.h  outside/linked.h                   each holds SCENE_HEADER
 *     allowed/link.h -> outside/linked.h    allowed/linked -> outside/inner
 *     fifo  allowed/fifo                                   with no writer */
#pragma once

#define SCENE_SECRET "swordfish"
#define SCENE_HEADER "// a header\n"

/* cmocka's set-up and tear-down for a group. The state is the folder's absolute path. */
int scene_enter(void **state);
int scene_leave(void **state);
