add_library(whet_test_forms STATIC
    exact.c form.c run.c samples.c
    references/comparisons.c references/conversions.c references/floats.c references/integers.c references/video.c)
target_link_libraries(whet_test_forms PUBLIC whet_evaluator m)
whet_test(instructions whet_test_forms)
target_compile_options(whet_test_forms PUBLIC -Wno-missing-field-initializers)
