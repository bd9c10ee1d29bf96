// Stands in for <algorithm> and <utility>: the scalar helpers that launchers use. std::min and std::max are in libc.cuh.
#pragma once

namespace std {
template <class T> constexpr const T& clamp(const T& value, const T& low, const T& high) { return min(max(value, low), high); }

template <class T> constexpr T min(initializer_list<T> values) {
    T least = *values.begin();
    for (const T& value : values) least = min(least, value);
    return least;
}

template <class T> constexpr T max(initializer_list<T> values) {
    T most = *values.begin();
    for (const T& value : values) most = max(most, value);
    return most;
}

template <class First, class Second> struct pair {
    First first;
    Second second;
};
template <class First, class Second> constexpr pair<First, Second> make_pair(First a, Second b) { return {a, b}; }

template <class Iterator, class T> constexpr void fill(Iterator at, Iterator end, const T& value) {
    for (; at != end; ++at) *at = value;
}

template <class T> constexpr void swap(T& a, T& b) {
    T kept = a;
    a = b;
    b = kept;
}
} // namespace std
