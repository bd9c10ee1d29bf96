// Stands in for <vector>: enough to build a table on the host, or for a test driver to compile.
#pragma once

#include <whet/utility.cuh>

namespace std {
template <class T> class vector {
    T* items = nullptr;
    size_t count = 0, capacity = 0;

    __noinline__ void grow(size_t size) {
        T* old = std::exchange(items, (T*)malloc(size * sizeof(T)));
        for (size_t i = 0; i < count; i++) new (items + i) T(move(old[i])), old[i].~T();
        free(old);
        capacity = size;
    }

public:
    using value_type = T;
    using size_type = size_t;
    using iterator = T*;
    using const_iterator = const T*;

    constexpr vector() {}
    explicit vector(size_t size) { resize(size); }
    vector(size_t size, const T& value) { resize(size, value); }
    template <class It, class = decltype(*declval<It>())> vector(It at, It end) { for (; at != end; ++at) push_back(*at); }
    vector(initializer_list<T> values) : vector(values.begin(), values.end()) {}
    vector(const vector& other) : vector(other.begin(), other.end()) {}
    vector(vector&& other) { swap(other); }
    ~vector() { clear(), free(items); }
    vector& operator=(vector other) { return swap(other), *this; }
    void swap(vector& other) { std::swap(items, other.items), std::swap(count, other.count), std::swap(capacity, other.capacity); }

    void reserve(size_t size) { if (size > capacity) grow(size); }
    template <class... Value> void resize(size_t size, Value... value) {
        while (count > size) pop_back();
        for (reserve(size); count < size;) new (items + count++) T(value...);
    }
    void assign(size_t size, T value) { clear(), resize(size, value); }
    void push_back(T value) {
        if (count == capacity) grow(2 * count + 8);
        new (items + count++) T(move(value));
    }
    template <class... Values> T& emplace_back(Values&&... values) {
        if constexpr (__is_constructible(T, Values...)) push_back(T(forward<Values>(values)...));
        else push_back(T{forward<Values>(values)...}); // a pair is an aggregate here
        return back();
    }
    void pop_back() { items[--count].~T(); }
    void clear() { while (count) pop_back(); }
    T* insert(const T* place, T value) {
        size_t index = place - items;
        push_back(move(value));
        for (size_t i = count - 1; i > index; i--) std::swap(items[i], items[i - 1]);
        return items + index;
    }
    T* erase(const T* first, const T* last) {
        size_t index = first - items, gone = last - first;
        for (size_t i = index; gone && i + gone < count; i++) items[i] = move(items[i + gone]);
        while (gone--) pop_back();
        return items + index;
    }
    T* erase(const T* place) { return erase(place, place + 1); }

    size_t size() const { return count; }
    bool empty() const { return !count; }
    T* data() const { return items; }
    T* begin() const { return items; }
    T* end() const { return items + count; }
    T& front() const { return items[0]; }
    T& back() const { return items[count - 1]; }
    T& operator[](size_t i) const { return items[i]; }
    T& at(size_t i) const { return i < count ? void() : abort(), items[i]; }

    bool operator<(const vector& other) const {
        for (size_t i = 0; i < count && i < other.count; i++)
            if (!(items[i] == other[i])) return items[i] < other[i];
        return count < other.count;
    }
    bool operator==(const vector& other) const {
        for (size_t i = 0; i < count && count == other.count; i++)
            if (!(items[i] == other[i])) return false;
        return count == other.count;
    }
    bool operator!=(const vector& other) const { return !(*this == other); }
};
} // namespace std
