set(WHET_PYTHON python3 CACHE STRING "The Python that runs the end-to-end tests")

foreach(label flawed sound)
    add_test(NAME audit.corpus_${label}
             COMMAND ${WHET_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/check_corpus.py $<TARGET_FILE:whet> ${label})
endforeach()
