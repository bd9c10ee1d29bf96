/* What confined code can do. Each deed is also done unconfined, which shows that only the filter stops it. */
#include "common/memory.h"
#include "common/text.h"
#include "evaluator/confine/confine.h"
#include "evaluator/confine/folder.h"
#include "tests/confine/scene.h"
#include "tests/support/test.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

typedef enum { FREE = 1, THREAD = 2, PROCESS = 4, THREAD_IN_PROCESS = 8, GPU_PROCESS = 16 } Setting;
enum { UNFILTERED = FREE | GPU_PROCESS, READERS = UNFILTERED | THREAD | THREAD_IN_PROCESS };

typedef struct {
    bool (*deed)(const char *subject);
    const char *subject;
    char allowed[PATH_MAX];
    bool done;
} Attempt;

static void try_deed(void *context) {
    Attempt *attempt = context;
    attempt->done = attempt->deed(attempt->subject);
}

static void try_on_thread(void *context) {
    Error error;
    if (!confine_thread(((Attempt *)context)->allowed, try_deed, context, &error)) _exit(2);
}

static _Noreturn void try_in(Setting setting, Attempt *attempt) {
    Error error;
    bool ran = true;
    alarm(60);
    if (setting == FREE) try_deed(attempt);
    if (setting == THREAD) try_on_thread(attempt);
    if (setting == PROCESS) ran = confine_process(attempt->allowed, try_deed, attempt, &error);
    if (setting == THREAD_IN_PROCESS) ran = confine_process(attempt->allowed, try_on_thread, attempt, &error);
    if (setting == GPU_PROCESS) ran = confine_gpu_process(try_deed, attempt, &error);
    _exit(ran ? !attempt->done : 2);
}

/* The settings in which the deed succeeds. A filter is for life, so each has a child of its own. */
static int possible_in(const char *scene, bool (*deed)(const char *), const char *subject) {
    Attempt attempt = {deed, subject, "", false};
    snprintf(attempt.allowed, sizeof attempt.allowed, "%s/allowed", scene);
    int settings = 0;
    for (int setting = FREE; setting <= GPU_PROCESS; setting *= 2) {
        int status = 0;
        pid_t child = fork();
        if (child == 0) try_in(setting, &attempt);
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_true(WIFEXITED(status) && WEXITSTATUS(status) < 2);
        if (WEXITSTATUS(status) == 0) settings |= setting;
    }
    return settings;
}

static int possible_with(const char *scene, bool (*deed)(const char *), const char *relative) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", scene, relative);
    return possible_in(scene, deed, path);
}

static bool reads(const char *path) {
    FILE *file = fopen(path, "re");
    bool found = file && fgetc(file) != EOF;
    if (file) fclose(file);
    return found;
}

static bool sees(const char *path) { return stat(path, &(struct stat){0}) == 0; }

static bool sees_otherwise(const char *path) {
    return lstat(path, &(struct stat){0}) == 0 || access(path, F_OK) == 0 ||
           statx(AT_FDCWD, path, 0, STATX_SIZE, &(struct statx){0}) == 0 ||
           fstatat(AT_FDCWD, path, &(struct stat){0}, AT_EMPTY_PATH) == 0;
}

static bool measures_header(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && status.st_size == sizeof SCENE_HEADER - 1;
}

static bool opens(const char *path) { return open(path, O_RDONLY | O_NONBLOCK) >= 0; }

static bool writes(const char *path) { return open(path, O_WRONLY | O_CREAT, 0600) >= 0; }

static bool opens_as_if_checked(const char *path) {
    return syscall(SYS_openat, (long)FOLDER_CHECKED, path, O_RDONLY) >= 0;
}

static bool connects(const char *port) {
    struct sockaddr_in address = {AF_INET, htons((uint16_t)strtol(port, NULL, 10)), {htonl(INADDR_LOOPBACK)}, {0}};
    int client = socket(AF_INET, SOCK_STREAM, 0);
    return client >= 0 && connect(client, (struct sockaddr *)&address, sizeof address) == 0;
}

static bool makes_local_socket(__attribute__((unused)) const char *unused) {
    return socket(AF_UNIX, SOCK_STREAM, 0) >= 0;
}

/* If it works, the program's own status of 0 says so. */
static bool runs(const char *program) { return execl(program, program, NULL) == 0; }

static bool signals_parent(const char *parent) { return kill((pid_t)strtol(parent, NULL, 10), 0) == 0; }

static void *read_on_thread(void *path) { return reads(path) ? path : NULL; }

static bool reads_on_new_thread(const char *path) {
    pthread_t thread;
    void *result = NULL;
    if (pthread_create(&thread, NULL, read_on_thread, (void *)path) != 0) _exit(2);
    pthread_join(thread, &result);
    return result != NULL;
}

TEST(what_is_in_the_folder_can_be_read) {
    assert_int_equal(possible_with(*state, reads, "allowed/header.h"), READERS);
    assert_int_equal(possible_with(*state, reads, "allowed/.//../allowed/header.h"), READERS);
    assert_int_equal(possible_with(*state, measures_header, "allowed/header.h"), READERS);
}

TEST(links_in_the_folder_are_followed) {
    assert_int_equal(possible_with(*state, reads, "allowed/link.h"), READERS);
    assert_int_equal(possible_with(*state, reads, "allowed/linked/header.h"), READERS);
}

TEST(nothing_else_can_be_read_or_seen) {
    static const char *const PATHS[] = {"secret.h", "allowed/../secret.h", "allowed-twin/secret.h",
                                        "allowed/linked/../secret.h"};
    for (size_t i = 0; i < COUNT_OF(PATHS); i++) {
        assert_int_equal(possible_with(*state, reads, PATHS[i]), UNFILTERED);
        assert_int_equal(possible_with(*state, sees, PATHS[i]), UNFILTERED);
    }
    assert_int_equal(possible_with(*state, sees_otherwise, "secret.h"), UNFILTERED);
    assert_int_equal(possible_with(*state, reads_on_new_thread, "secret.h"), UNFILTERED);
    assert_int_equal(possible_in(*state, reads, "secret.h"), UNFILTERED);
}

TEST(a_path_through_another_folder_does_not_tell_whether_that_exists) {
    assert_int_equal(possible_with(*state, reads, "outside/../allowed/header.h"), READERS);
    assert_int_equal(possible_with(*state, reads, "absent/../allowed/header.h"), THREAD | THREAD_IN_PROCESS);
}

TEST(a_fifo_is_refused_even_in_the_folder) {
    assert_int_equal(possible_with(*state, opens, "allowed/fifo"), UNFILTERED);
}

TEST(nothing_can_be_written) {
    assert_int_equal(possible_with(*state, writes, "allowed/header.h"), UNFILTERED);
    assert_int_equal(possible_with(*state, writes, "allowed/new.h"), UNFILTERED);
}

TEST(a_confined_process_cannot_go_around_the_check) {
    assert_int_equal(possible_with(*state, opens_as_if_checked, "secret.h"), UNFILTERED | THREAD);
}

TEST(there_is_no_network) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int server = socket(AF_INET, SOCK_STREAM, 0);
    assert_return_code(bind(server, (struct sockaddr *)&address, sizeof address), 0);
    assert_return_code(listen(server, 8), 0);
    assert_return_code(getsockname(server, (struct sockaddr *)&address, &(socklen_t){sizeof address}), 0);
    char port[8];
    snprintf(port, sizeof port, "%d", ntohs(address.sin_port));
    assert_int_equal(possible_in(*state, connects, port), FREE);
    assert_int_equal(possible_in(*state, makes_local_socket, NULL), UNFILTERED);
    close(server);
}

TEST(other_processes_are_out_of_reach) {
    char self[16];
    snprintf(self, sizeof self, "%d", (int)getpid());
    assert_int_equal(possible_in(*state, runs, "/bin/true"), FREE);
    assert_int_equal(possible_in(*state, signals_parent, self), UNFILTERED);
}

TEST(the_caller_of_a_confined_thread_stays_free) {
    Attempt attempt = {reads, "secret.h", "/absent", true};
    try_on_thread(&attempt);
    assert_false(attempt.done);
    assert_true(reads("secret.h"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_in_the_folder_can_be_read),
        cmocka_unit_test(links_in_the_folder_are_followed),
        cmocka_unit_test(nothing_else_can_be_read_or_seen),
        cmocka_unit_test(a_path_through_another_folder_does_not_tell_whether_that_exists),
        cmocka_unit_test(a_fifo_is_refused_even_in_the_folder),
        cmocka_unit_test(nothing_can_be_written),
        cmocka_unit_test(a_confined_process_cannot_go_around_the_check),
        cmocka_unit_test(there_is_no_network),
        cmocka_unit_test(other_processes_are_out_of_reach),
        cmocka_unit_test(the_caller_of_a_confined_thread_stays_free),
    };
    return cmocka_run_group_tests(tests, scene_enter, scene_leave);
}
