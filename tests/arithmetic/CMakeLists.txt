whet_test(lanes whet_test_rig)
target_compile_options(test_arithmetic_lanes PRIVATE -frounding-math -ffp-contract=off)
