foreach(name file floats json process)
    whet_test(${name} whet_common)
endforeach()
