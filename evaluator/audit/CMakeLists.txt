target_sources(whet_evaluator PRIVATE
    audit.c checker.c compare.c inputs.c oracle.c repeats.c search_sizes.c sizes.c small_sizes.c spot_check.c
    timed_blocks.c timed_run.c timed_values.c too_easy.c trial.c)
add_subdirectory(shadow)

# GCC before 12 does not vectorise at -O2.
set_source_files_properties(inputs.c TARGET_DIRECTORY whet_evaluator PROPERTIES COMPILE_OPTIONS -ftree-vectorize)
