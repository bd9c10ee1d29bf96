whet_test(matrices whet_test_rig)
whet_test(undefined whet_test_rig)

add_library(whet_test_instruction STATIC instruction.c)
target_link_libraries(whet_test_instruction PUBLIC whet_test_hardware PkgConfig::CMOCKA)
target_compile_definitions(whet_test_instruction PRIVATE TESTS_FOLDER="${PROJECT_SOURCE_DIR}/tests")

foreach(name mma wgmma fragments)
    whet_test(${name} whet_test_instruction)
endforeach()
