# whet_embed(TARGET SYMBOL FOLDER) builds every file under FOLDER into TARGET, as
# `const EmbeddedFile SYMBOL[]` (common/embedded.h). Further arguments narrow the files by glob.
function(whet_embed target symbol folder)
    get_filename_component(folder ${folder} ABSOLUTE)
    set(patterns ${ARGN})
    if(NOT patterns)
        set(patterns *)
    endif()
    list(TRANSFORM patterns PREPEND ${folder}/)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${patterns})
    set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded_${symbol}.c)
    set(script ${PROJECT_SOURCE_DIR}/cmake/WriteEmbedded.cmake)
    add_custom_command(
        OUTPUT ${output}
        COMMAND ${CMAKE_COMMAND} -DSYMBOL=${symbol} -DFOLDER=${folder} "-DFILES=${files}" -DOUTPUT=${output} -P ${script}
        DEPENDS ${files} ${script}
        COMMENT "Embedding ${symbol}"
        VERBATIM)
    target_sources(${target} PRIVATE ${output})
endfunction()
