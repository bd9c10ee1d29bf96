set(WHET_PYTHON python3 CACHE STRING "The Python that runs the end-to-end tests")

set(check ${WHET_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/check_corpus.py $<TARGET_FILE:whet>)
add_test(NAME audit.flawed COMMAND ${check} flawed --eval-timeout 10m)
add_test(NAME audit.sound COMMAND ${check} sound --quick)
add_test(NAME audit.unsupported COMMAND ${check} unsupported)
