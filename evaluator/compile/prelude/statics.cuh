// What compile/statics.c turns a variable into, if its initialiser is not constant or its type has a destructor.
#pragma once

// The interpreter answers it, and a kernel that calls it is refused.
extern "C" void __whet_on_host();

template <class T> using __whet_as = T;

// Nothing in it is ever destroyed, since the process ends first.
template <class T> struct __whet_storage {
    alignas(T) char bytes[sizeof(T)];
    bool made;
};

template <class T, class Make> T& __whet_make_once(__whet_storage<T>& storage, Make make) {
    __whet_on_host();
    if (!storage.made) new (storage.bytes) T(make());
    storage.made = true;
    return *(T*)storage.bytes;
}

// Each lambda has a type of its own, and so a variable of its own here.
template <class Make> auto& __whet_static(Make make) {
    static __whet_storage<decltype(make())> storage;
    return __whet_make_once(storage, make);
}

#define __WHET_GLOBAL(name) \
    __whet_storage<decltype(__whet_make_##name())> __whet_kept_##name; \
    auto& name = *(decltype(__whet_make_##name())*)__whet_kept_##name.bytes;
