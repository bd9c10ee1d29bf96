// Stands in for <type_traits>, which nvcc's implicit headers bring. libcu++'s takes over a second to compile.
#pragma once

namespace std {
template <class T, T held> struct integral_constant {
    using value_type = T;
    using type = integral_constant;
    static constexpr T value = held;
    constexpr operator T() const { return held; }
    constexpr T operator()() const { return held; }
};
template <bool held> using bool_constant = integral_constant<bool, held>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

template <class T> struct __is { using type = T; };
template <class...> using void_t = void;
template <class T> T&& declval();

template <bool, class T, class> struct conditional : __is<T> {};
template <class T, class U> struct conditional<false, T, U> : __is<U> {};
template <bool chosen, class T, class U> using conditional_t = typename conditional<chosen, T, U>::type;
template <bool, class = void> struct enable_if {};
template <class T> struct enable_if<true, T> : __is<T> {};
template <bool chosen, class T = void> using enable_if_t = typename enable_if<chosen, T>::type;
template <class T, class U> struct is_same : false_type {};
template <class T> struct is_same<T, T> : true_type {};
template <class T, class U> constexpr bool is_same_v = is_same<T, U>::value;

#define __WHET_TRANSFORM(name, ...) \
    template <class T> struct name : __is<__VA_ARGS__> {}; \
    template <class T> using name##_t = typename name<T>::type;
#define __WHET_REMOVE(name, form) __WHET_TRANSFORM(name, T) template <class T> struct name<form> : __is<T> {};
__WHET_REMOVE(remove_const, const T)
__WHET_REMOVE(remove_volatile, volatile T)
__WHET_REMOVE(remove_pointer, T*)
template <class T> struct remove_pointer<T* const> : __is<T> {};
__WHET_REMOVE(remove_reference, T&)
template <class T> struct remove_reference<T&&> : __is<T> {};
__WHET_TRANSFORM(remove_cv, remove_const_t<remove_volatile_t<T>>)
template <class T> __is<T> __by_value(T);
__WHET_TRANSFORM(decay, typename decltype(__by_value(declval<T>()))::type)
__WHET_TRANSFORM(make_unsigned, conditional_t<sizeof(T) == 1, uint8_t, conditional_t<sizeof(T) == 2, uint16_t,
                                conditional_t<sizeof(T) == 4, uint32_t, conditional_t<is_same_v<T, long> || is_same_v<T, ulong>, ulong, uint64_t>>>>)

template <class T, class... Types> constexpr bool __among = (is_same_v<remove_cv_t<T>, Types> || ...);
#define __WHET_TEST(name, ...) \
    template <class T> constexpr bool name##_v = __VA_ARGS__; \
    template <class T> struct name : bool_constant<name##_v<T>> {};
__WHET_TEST(is_void, __among<T, void>)
__WHET_TEST(is_floating_point, __among<T, float, double, long double>)
__WHET_TEST(is_unsigned, __among<T, bool, uint8_t, uint16_t, uint32_t, ulong, uint64_t>)
__WHET_TEST(is_signed, is_floating_point_v<T> || __among<T, char, int8_t, int16_t, int32_t, long, int64_t>)
__WHET_TEST(is_arithmetic, is_signed_v<T> || is_unsigned_v<T>)
__WHET_TEST(is_integral, is_arithmetic_v<T> && !is_floating_point_v<T>)
__WHET_TEST(is_const, !is_same_v<T, remove_const_t<T>>)
__WHET_TEST(is_pointer, !is_same_v<remove_cv_t<T>, remove_pointer_t<remove_cv_t<T>>>)
__WHET_TEST(is_trivially_copyable, __is_trivially_copyable(T))
#undef __WHET_TRANSFORM
#undef __WHET_REMOVE
#undef __WHET_TEST
} // namespace std
