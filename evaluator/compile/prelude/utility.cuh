// Stands in for <utility> and <functional>. NVRTC has std::move and std::forward built in.
#pragma once

#include <whet/more_traits.cuh>

namespace std {
template <class T> constexpr void swap(T& a, T& b) {
    T kept = move(a);
    a = move(b);
    b = move(kept);
}

template <class T, class U = T> constexpr T exchange(T& place, U&& value) {
    T old = move(place);
    place = forward<U>(value);
    return old;
}

template <class First, class Second> struct pair {
    using first_type = First;
    using second_type = Second;
    First first = First();
    Second second = Second();
    template <class A, class B> constexpr operator pair<A, B>() const { return {A(first), B(second)}; }
    constexpr bool operator==(const pair& other) const { return first == other.first && second == other.second; }
    constexpr bool operator!=(const pair& other) const { return !(*this == other); }
    constexpr bool operator<(const pair& other) const { return first < other.first || (!(other.first < first) && second < other.second); }
};
template <class First, class Second> pair(First, Second) -> pair<First, Second>;
template <class First, class Second> constexpr pair<First, Second> make_pair(First a, Second b) { return {move(a), move(b)}; }

template <class T, T... values> struct integer_sequence {
    static constexpr size_t size() { return sizeof...(values); }
};
template <size_t... values> using index_sequence = integer_sequence<size_t, values...>;
// By halves, since templates nest only so deep.
template <class T, size_t count, T... half> constexpr auto __doubled(integer_sequence<T, half...>) {
    if constexpr (count % 2) return integer_sequence<T, half..., T(count / 2 + half)..., T(count - 1)>();
    else return integer_sequence<T, half..., T(count / 2 + half)...>();
}
template <class T, size_t count> constexpr auto __count_to() {
    if constexpr (count == 0) return integer_sequence<T>();
    else return __doubled<T, count>(__count_to<T, count / 2>());
}
template <class T, T count> using make_integer_sequence = decltype(__count_to<T, count>());
template <size_t count> using make_index_sequence = make_integer_sequence<size_t, count>;
template <class... Types> using index_sequence_for = make_index_sequence<sizeof...(Types)>;

#define __WHET_OPERATOR(name, mark) \
    template <class = void> struct name { \
        template <class A, class B> constexpr auto operator()(const A& a, const B& b) const { return a mark b; } \
    };
__WHET_OPERATOR(less, <)
__WHET_OPERATOR(greater, >)
__WHET_OPERATOR(equal_to, ==)
__WHET_OPERATOR(plus, +)
__WHET_OPERATOR(minus, -)
__WHET_OPERATOR(multiplies, *)
#undef __WHET_OPERATOR

// No container here calls it, but a key's own hash may be written with it.
template <class T> struct hash {
    size_t operator()(const T& value) const { return (size_t)value; }
};

template <class Range> constexpr auto begin(Range& range) -> decltype(range.begin()) { return range.begin(); }
template <class Range> constexpr auto end(Range& range) -> decltype(range.end()) { return range.end(); }
template <class Range> constexpr auto size(const Range& range) -> decltype(range.size()) { return range.size(); }
template <class T, size_t count> constexpr T* begin(T (&items)[count]) { return items; }
template <class T, size_t count> constexpr T* end(T (&items)[count]) { return items + count; }
template <class T, size_t count> constexpr size_t size(const T (&)[count]) { return count; }
} // namespace std
