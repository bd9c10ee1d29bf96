add_library(whet_harness STATIC workers/job.c workers/worker.c)
target_link_libraries(whet_harness PUBLIC whet_evaluator whet_problems whet_common)
