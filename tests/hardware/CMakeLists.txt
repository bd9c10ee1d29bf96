# What scripts/gpu-check runs: see docs/gpu-check.md.
add_library(whet_test_hardware STATIC mirror.c tool.c)
target_link_libraries(whet_test_hardware PUBLIC whet_evaluator)

add_executable(compare_outputs outputs.c)
add_executable(compare_forms forms.c)
target_link_libraries(compare_outputs PRIVATE whet_test_hardware)
target_link_libraries(compare_forms PRIVATE whet_test_hardware whet_test_forms)

# The tests whose kernels also run on the GPU (mirror.h).
set(mirrored
    evaluator_flow evaluator_libraries evaluator_math evaluator_warps
    hopper_barriers hopper_bulk hopper_clusters hopper_tensors
    matrices_fragments matrices_matrices matrices_mma matrices_wgmma)
list(TRANSFORM mirrored PREPEND test_)
list(TRANSFORM mirrored REPLACE ".+" "$<TARGET_FILE:\\0>\n" OUTPUT_VARIABLE paths)
list(JOIN paths "" paths)
file(GENERATE OUTPUT mirrored.txt CONTENT "${paths}")

add_custom_target(gpu_check)
add_dependencies(gpu_check whet compare_outputs compare_forms ${mirrored})

foreach(name bundle check)
    add_test(NAME hardware.${name} COMMAND ${WHET_PYTHON} -B -m unittest test_${name}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endforeach()
set_property(TEST hardware.check PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli
             WHET=$<TARGET_FILE:whet> STAND_IN=$<TARGET_FILE_DIR:stand_in_cuda>
             WITHOUT_SECCOMP=$<TARGET_FILE:without_seccomp>)
