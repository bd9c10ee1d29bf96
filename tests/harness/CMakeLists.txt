foreach(name chat extract tuner)
    whet_test(${name} whet_harness)
endforeach()
