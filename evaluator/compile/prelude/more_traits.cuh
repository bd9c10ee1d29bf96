// The rest of <type_traits>, which only a file that includes it pays for.
#pragma once

namespace std {
#define __WHET_TRANSFORM(name, ...) \
    template <class T> struct name : __is<__VA_ARGS__> {}; \
    template <class T> using name##_t = typename name<T>::type;
__WHET_TRANSFORM(add_const, const T)
__WHET_TRANSFORM(add_pointer, remove_reference_t<T>*)
__WHET_TRANSFORM(underlying_type, __underlying_type(T))
__WHET_TRANSFORM(make_signed, conditional_t<sizeof(T) == 1, int8_t, conditional_t<sizeof(T) == 2, int16_t,
                              conditional_t<sizeof(T) == 4, int32_t, conditional_t<__among<T, long, ulong>, long, int64_t>>>>)
__WHET_TRANSFORM(remove_extent, T)
template <class T, size_t count> struct remove_extent<T[count]> : __is<T> {};
#undef __WHET_TRANSFORM

#define __WHET_TEST(name, ...) \
    template <class T> constexpr bool name##_v = __VA_ARGS__; \
    template <class T> struct name : bool_constant<name##_v<T>> {};
__WHET_TEST(is_enum, __is_enum(T))
__WHET_TEST(is_class, __is_class(T))
__WHET_TEST(is_empty, __is_empty(T))
__WHET_TEST(is_trivial, __is_trivial(T))
__WHET_TEST(is_standard_layout, __is_standard_layout(T))
__WHET_TEST(is_reference, !is_same_v<T, remove_reference_t<T>>)
__WHET_TEST(is_array, !is_same_v<T, remove_extent_t<T>>)
__WHET_TEST(negation, !T::value)
#undef __WHET_TEST

template <class Base, class T> constexpr bool is_base_of_v = __is_base_of(Base, T);
template <class Base, class T> struct is_base_of : bool_constant<is_base_of_v<Base, T>> {};
template <class From, class To, class = void> constexpr bool is_convertible_v = is_void_v<From> && is_void_v<To>;
template <class From, class To> constexpr bool is_convertible_v<From, To, decltype(declval<void (*)(To)>()(declval<From>()))> = true;
template <class From, class To> struct is_convertible : bool_constant<is_convertible_v<From, To>> {};
template <class... Tests> constexpr bool conjunction_v = (Tests::value && ...);
template <class... Tests> constexpr bool disjunction_v = (Tests::value || ...);
template <class... Tests> struct conjunction : bool_constant<conjunction_v<Tests...>> {};
template <class... Tests> struct disjunction : bool_constant<disjunction_v<Tests...>> {};

template <class T, class... Rest> struct common_type : decay<T> {};
template <class T, class U, class... Rest> struct common_type<T, U, Rest...> : common_type<decltype(true ? declval<T>() : declval<U>()), Rest...> {};
template <class... Types> using common_type_t = typename common_type<Types...>::type;
template <class Function, class... Arguments> using invoke_result_t = decltype(declval<Function>()(declval<Arguments>()...));
} // namespace std
