// The toolkit's <cuda.h>, with bodies for the few of its functions that a launcher calls. The interpreter answers those
// for tensor maps by name (plan/call_tensor_maps.c), and to call any other is `unsupported`.
#pragma once

#include <./cuda.h> // spelled so, it is the toolkit's file and not this one

extern "C" void* __whet_unknown_entry_point(const char* name);

#define __WHET_DRIVER(head, ...) extern "C" __forceinline__ CUresult head { __VA_ARGS__; return CUDA_SUCCESS; }
__WHET_DRIVER(cuInit(unsigned))
__WHET_DRIVER(cuDriverGetVersion(int* version), *version = CUDA_VERSION)
__WHET_DRIVER(cuDeviceGetCount(int* count), *count = 1)
__WHET_DRIVER(cuDeviceGet(CUdevice* device, int), *device = 0)
__WHET_DRIVER(cuCtxGetDevice(CUdevice* device), *device = 0)
__WHET_DRIVER(cuCtxSynchronize())
__WHET_DRIVER(cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice), *value = __whet_device_attribute(attribute))
// The only error that `solve` can meet is that of a tensor map.
__WHET_DRIVER(cuGetErrorName(CUresult result, const char** name), *name = result ? "CUDA_ERROR_INVALID_VALUE" : "CUDA_SUCCESS")
__WHET_DRIVER(cuGetErrorString(CUresult result, const char** text), *text = result ? "invalid argument" : "no error")
__WHET_DRIVER(cuGetProcAddress(const char* name, void** function, int, cuuint64_t, CUdriverProcAddressQueryResult* found),
              *function = __whet_entry_point(name); if (found) *found = CU_GET_PROC_ADDRESS_SUCCESS)
#undef __WHET_DRIVER

inline void* __whet_entry_point(const char* name) {
#define __WHET_OFFER(function) if (!strcmp(name, #function)) return (void*)function;
    __WHET_OFFER(cuTensorMapEncodeTiled)
    __WHET_OFFER(cuTensorMapEncodeIm2col)
    __WHET_OFFER(cuTensorMapReplaceAddress)
    __WHET_OFFER(cuGetErrorName)
    __WHET_OFFER(cuGetErrorString)
    __WHET_OFFER(cuDeviceGetAttribute)
    __WHET_OFFER(cuGetProcAddress)
#undef __WHET_OFFER
    return __whet_unknown_entry_point(name);
}
