// Stands in for <mutex>. `solve` has one thread.
#pragma once

#include <whet/utility.cuh>

namespace std {
struct mutex {
    void lock() {}
    void unlock() {}
};
template <class Mutex> struct lock_guard {
    explicit lock_guard(Mutex&) {}
};
template <class Mutex> struct unique_lock : mutex {
    explicit unique_lock(Mutex&) {}
};

struct once_flag {
    bool done = false;
};
template <class Action, class... Values> void call_once(once_flag& flag, Action&& action, Values&&... values) {
    if (!std::exchange(flag.done, true)) action(forward<Values>(values)...);
}
} // namespace std
