add_library(whet_test_hopper STATIC hopper.c)
target_link_libraries(whet_test_hopper PUBLIC whet_test_rig)

foreach(name barriers bulk tensors clusters races hostile)
    whet_test(${name} whet_test_hopper)
endforeach()
