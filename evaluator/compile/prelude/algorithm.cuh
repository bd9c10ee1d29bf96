// Stands in for <algorithm> and <numeric>: what launchers use. std::min and std::max of two are in libc.cuh.
#pragma once

#include <whet/utility.cuh>

namespace std {
template <class T> constexpr const T& clamp(const T& value, const T& low, const T& high) { return min(max(value, low), high); }

template <class It, class Less = less<>> constexpr It min_element(It at, It end, Less before = {}) {
    It best = at;
    for (; at != end; ++at) if (before(*at, *best)) best = at;
    return best;
}
template <class It, class Less = less<>> constexpr It max_element(It at, It end, Less before = {}) {
    return std::min_element(at, end, [&](const auto& a, const auto& b) { return before(b, a); });
}
template <class T> constexpr T min(initializer_list<T> values) { return *std::min_element(values.begin(), values.end()); }
template <class T> constexpr T max(initializer_list<T> values) { return *std::max_element(values.begin(), values.end()); }

template <class It, class Test> constexpr It find_if(It at, It end, Test test) {
    while (at != end && !test(*at)) ++at;
    return at;
}
template <class It, class T> constexpr It find(It at, It end, const T& value) { return std::find_if(at, end, [&](const auto& item) { return item == value; }); }
template <class It, class Test> constexpr bool any_of(It at, It end, Test test) { return std::find_if(at, end, test) != end; }
template <class It, class Test> constexpr bool all_of(It at, It end, Test test) { return !std::any_of(at, end, [&](const auto& item) { return !test(item); }); }

template <class It, class Test> constexpr It partition_point(It at, It end, Test test) {
    while (at != end) {
        It middle = at + (end - at) / 2;
        if (test(*middle)) at = middle + 1; else end = middle;
    }
    return at;
}
template <class It, class T, class Less = less<>> constexpr It lower_bound(It at, It end, const T& value, Less before = {}) {
    return std::partition_point(at, end, [&](const auto& item) { return before(item, value); });
}
template <class It, class T, class Less = less<>> constexpr It upper_bound(It at, It end, const T& value, Less before = {}) {
    return std::partition_point(at, end, [&](const auto& item) { return !before(value, item); });
}

template <class It, class Action> constexpr Action for_each(It at, It end, Action action) {
    for (; at != end; ++at) action(*at);
    return action;
}
template <class It, class Out, class Map> constexpr Out transform(It at, It end, Out out, Map map) {
    for (; at != end; ++at, ++out) *out = map(*at);
    return out;
}
template <class It, class Out> constexpr Out copy(It at, It end, Out out) { return std::transform(at, end, out, [](const auto& item) { return item; }); }
template <class It, class Count, class Out> constexpr Out copy_n(It at, Count count, Out out) { return std::copy(at, at + count, out); }
template <class It, class T> constexpr void fill(It at, It end, const T& value) { std::for_each(at, end, [&](auto& item) { item = value; }); }
template <class It, class Count, class T> constexpr It fill_n(It at, Count count, const T& value) { return std::fill(at, at + count, value), at + count; }
template <class It, class T> constexpr void iota(It at, It end, T value) { std::for_each(at, end, [&](auto& item) { item = value++; }); }

template <class It> constexpr void reverse(It at, It end) {
    for (; at != end && at != --end; ++at) std::swap(*at, *end);
}
template <class It> constexpr It rotate(It at, It middle, It end) {
    std::reverse(at, middle), std::reverse(middle, end), std::reverse(at, end);
    return at + (end - middle);
}

// Merges in place, by rotations, so that it needs no memory and a kernel can call it too.
template <class It, class Less = less<>> void inplace_merge(It at, It middle, It end, Less before = {}) {
    if (at == middle || middle == end || !before(*middle, middle[-1])) return;
    It left = at + (middle - at) / 2, right = middle + (end - middle) / 2;
    if (middle - at >= end - middle) right = std::lower_bound(middle, end, *left, before);
    else left = std::upper_bound(at, middle, *right, before);
    It joint = std::rotate(left, middle, right);
    std::inplace_merge(at, left, joint, before);
    std::inplace_merge(joint, right, end, before);
}
template <class It, class Less = less<>> void stable_sort(It at, It end, Less before = {}) {
    if (end - at < 2) return;
    It middle = at + (end - at) / 2;
    std::stable_sort(at, middle, before);
    std::stable_sort(middle, end, before);
    std::inplace_merge(at, middle, end, before);
}
template <class It, class Less = less<>> void sort(It at, It end, Less before = {}) { std::stable_sort(at, end, before); }

template <class It, class T, class Add = plus<>> constexpr T accumulate(It at, It end, T total, Add add = {}) {
    for (; at != end; ++at) total = add(total, *at);
    return total;
}
template <class A, class B, class T = common_type_t<A, B>> constexpr T gcd(A a, B b) {
    T x = a < 0 ? -a : a, y = b < 0 ? -b : b;
    while (y) x = std::exchange(y, x % y);
    return x;
}
template <class A, class B, class T = common_type_t<A, B>> constexpr T lcm(A a, B b) {
    return a && b ? T(a < 0 ? -a : a) / std::gcd(a, b) * T(b < 0 ? -b : b) : 0;
}
} // namespace std
