# Finds NVRTC, nvJitLink and the CUDA headers. Defines the target whet_toolkit and WHET_CUDA_INCLUDE.
set(WHET_CUDA_ROOT "/usr/local/cuda" CACHE PATH "The CUDA toolkit")
set(WHET_CUDA_INCLUDE ${WHET_CUDA_ROOT}/include)
find_library(NVRTC_LIBRARY nvrtc PATHS ${WHET_CUDA_ROOT}/lib64 NO_DEFAULT_PATH REQUIRED)
find_library(NVJITLINK_LIBRARY nvJitLink PATHS ${WHET_CUDA_ROOT}/lib64 NO_DEFAULT_PATH REQUIRED)
add_library(whet_toolkit INTERFACE)
target_include_directories(whet_toolkit SYSTEM INTERFACE ${WHET_CUDA_INCLUDE})
target_link_libraries(whet_toolkit INTERFACE ${NVRTC_LIBRARY} ${NVJITLINK_LIBRARY})
target_compile_definitions(whet_toolkit INTERFACE WHET_CUDA_INCLUDE="${WHET_CUDA_INCLUDE}")
