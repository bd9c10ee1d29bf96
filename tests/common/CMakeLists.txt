foreach(name cache file floats json process)
    whet_test(${name} whet_common)
endforeach()
