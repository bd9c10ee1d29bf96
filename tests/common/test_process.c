#include "common/clock.h"
#include "common/memory.h"
#include "common/process.h"
#include "tests/support/test.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHELL(command)                                                                                                 \
    .arguments = (const char *const[]) { "sh", "-c", command, NULL }

static Process *run(ProcessOptions options, ProcessState expected) {
    Error error;
    Process *process = process_run(&options, &error);
    assert_non_null(process);
    assert_int_equal(process->state, expected);
    return process;
}

TEST(status_output_and_log_come_back_apart) {
    const char *const environment[] = {"WORD=out", NULL};
    Process *process =
        run((ProcessOptions){SHELL("echo $WORD$HOME; echo log >&2; exit 3"), environment}, PROCESS_EXITED);
    assert_int_equal(process->code, 3);
    assert_string_equal(text_string(&process->output), "out\n");
    assert_string_equal(text_string(&process->log), "log\n");
    process_free(process);
}

TEST(more_than_a_pipe_holds_passes_both_ways_or_goes_unread) {
    enum { BYTES = 3 << 20 };
    char *input = memset(memory_new(1, BYTES + 1), 'x', BYTES);
    Process *process =
        run((ProcessOptions){SHELL("head -c 200000 /dev/zero >&2; cat"), .input = input}, PROCESS_EXITED);
    assert_int_equal(process->output.length, BYTES);
    assert_int_equal(process->log.length, PROCESS_LOG_BYTES);
    process_free(process);
    process_free(run((ProcessOptions){SHELL("true"), .input = input}, PROCESS_EXITED));
    free(input);
}

TEST(a_signal_is_reported_even_if_we_ignore_it) {
    signal(SIGPIPE, SIG_IGN);
    Process *process = run((ProcessOptions){SHELL("kill -s PIPE $$")}, PROCESS_SIGNALLED);
    assert_int_equal(process->code, SIGPIPE);
    process_free(process);
}

TEST(endless_output_is_cut_off) {
    Process *process = run((ProcessOptions){SHELL("yes"), .output_bytes = 1000}, PROCESS_OVER_OUTPUT);
    assert_int_equal(process->output.length, 1000);
    process_free(process);
    process_free(run((ProcessOptions){SHELL("yes >&2"), .seconds = 0.2}, PROCESS_OVER_TIME));
}

/* The script's grandchild holds a FIFO open, so the FIFO's hang-up shows that it has died. */
static void assert_grandchild_dies(const char *ending, double seconds, ProcessState expected) {
    char folder[] = "/tmp/whet-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    char *path = string_format("%s/fifo", folder), *script = string_format("exec 3>%s; sleep 60 & %s", path, ending);
    assert_int_equal(mkfifo(path, 0600), 0);
    struct pollfd fifo = {.fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
    Process *process = run((ProcessOptions){SHELL(script), .seconds = seconds}, expected);
    assert_int_equal(poll(&fifo, 1, 10000), 1);
    assert_true(fifo.revents & POLLHUP);
    process_free(process);
    close(fifo.fd);
    unlink(path);
    rmdir(folder);
    free(script);
    free(path);
}

TEST(the_deadline_kills_the_whole_group) { assert_grandchild_dies("wait", 0.5, PROCESS_OVER_TIME); }

TEST(an_exit_takes_the_group_with_it) { assert_grandchild_dies("exit", 30, PROCESS_EXITED); }

TEST(a_slow_process_does_not_hold_up_another) {
    Error error;
    Process *processes[] = {process_start(&(ProcessOptions){SHELL("sleep 60")}, &error), NULL,
                            process_start(&(ProcessOptions){SHELL("echo done")}, &error)};
    double start = clock_seconds();
    while (processes[2]->state == PROCESS_RUNNING) process_poll(processes, COUNT_OF(processes));
    assert_int_equal(processes[0]->state, PROCESS_RUNNING);
    for (size_t i = 0; i < COUNT_OF(processes); i++) process_free(processes[i]);
    assert_true(clock_seconds() - start < 30);
}

TEST(a_missing_program_is_an_error) {
    Error error;
    assert_null(process_start(&(ProcessOptions){.arguments = (const char *const[]){"/no/such/program", NULL}}, &error));
    assert_contains(error.message, "/no/such/program: No such file");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(status_output_and_log_come_back_apart),
        cmocka_unit_test(more_than_a_pipe_holds_passes_both_ways_or_goes_unread),
        cmocka_unit_test(a_signal_is_reported_even_if_we_ignore_it),
        cmocka_unit_test(endless_output_is_cut_off),
        cmocka_unit_test(the_deadline_kills_the_whole_group),
        cmocka_unit_test(an_exit_takes_the_group_with_it),
        cmocka_unit_test(a_slow_process_does_not_hold_up_another),
        cmocka_unit_test(a_missing_program_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
