whet_test(instructions whet_evaluator m)
target_sources(test_arithmetic_instructions PRIVATE
    exact.c form.c run.c samples.c
    references/comparisons.c references/conversions.c references/floats.c references/integers.c references/video.c)
target_compile_options(test_arithmetic_instructions PRIVATE -Wno-missing-field-initializers)
