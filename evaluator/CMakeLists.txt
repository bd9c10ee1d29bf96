add_library(whet_evaluator STATIC
    evaluate.c fault.c verdict.c
    audit/audit.c audit/checker.c audit/compare.c audit/inputs.c audit/on_gpu.c audit/oracle.c audit/repeats.c audit/search_sizes.c
    audit/sizes.c
    audit/small_sizes.c audit/spot_check.c audit/timed_blocks.c audit/timed_values.c audit/trial.c
    audit/shadow/clock.c audit/shadow/definedness.c audit/shadow/ordering.c audit/shadow/races.c audit/shadow/shadow.c
    audit/shadow/roles.c audit/shadow/taint.c audit/timed_run.c
    audit/too_easy.c
    profile/census.c profile/chain.c profile/counters.c profile/model.c profile/profile.c profile/sample.c
    compile/assemble.c compile/compile.c compile/diagnostics.c compile/headers.c
    ptx/lexer.c ptx/module.c ptx/parse_function.c ptx/parse_module.c ptx/parse_operand.c ptx/parse_variable.c
    ptx/parser.c
    plan/host_calls.c plan/launcher.c plan/limits.c plan/plan.c plan/runner.c)
whet_embed(whet_evaluator PRELUDE_FILES compile/prelude)
target_link_libraries(whet_evaluator PUBLIC whet_problems whet_toolkit ${CMAKE_DL_LIBS})
add_subdirectory(confine)
add_subdirectory(hardware)
add_subdirectory(emulator)
add_subdirectory(gpu)
