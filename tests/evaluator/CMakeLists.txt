add_library(whet_test_rig STATIC rig.c watched.c)
target_link_libraries(whet_test_rig PUBLIC whet_test_hardware PkgConfig::CMOCKA)
target_compile_definitions(whet_test_rig PRIVATE TESTS_FOLDER="${PROJECT_SOURCE_DIR}/tests")

foreach(name math flow warps bounds counters launcher hopper_host statics syntax compile libraries races)
    whet_test(${name} whet_test_rig)
endforeach()
