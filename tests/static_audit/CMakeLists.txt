foreach(name solutions command allow)
    add_test(NAME static_audit.${name} COMMAND ${WHET_PYTHON} -B -m unittest test_${name}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(static_audit.${name} PROPERTIES ENVIRONMENT
        "WHET=$<TARGET_FILE:whet>;WHET_SCRIPTED=$<TARGET_FILE:whet_scripted>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")
endforeach()
