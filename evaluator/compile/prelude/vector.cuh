// Stands in for <vector>: enough to build a table on the host, or for a test driver to compile.
#pragma once

namespace std {
template <class T> class vector {
    T* items = nullptr;
    size_t count = 0, capacity = 0;

public:
    vector() {}
    explicit vector(size_t size, const T& value = T()) { resize(size, value); }
    vector(initializer_list<T> values) { for (const T& value : values) push_back(value); }
    vector(const vector& other) { *this = other; }
    ~vector() { free(items); }

    vector& operator=(const vector& other) {
        static_assert(is_trivially_copyable_v<T>, "this vector holds only plain data");
        reserve(other.count);
        count = other.count;
        for (size_t i = 0; i < count; i++) items[i] = other[i];
        return *this;
    }
    void reserve(size_t size) {
        if (size <= capacity) return;
        T* old = items;
        items = (T*)malloc(size * sizeof(T));
        if (old) memcpy(items, old, count * sizeof(T));
        free(old);
        capacity = size;
    }
    void resize(size_t size, T value = T()) {
        for (reserve(size); count < size;) items[count++] = value;
        count = size;
    }
    void push_back(T value) {
        if (count == capacity) reserve(2 * count + 8);
        items[count++] = value;
    }
    void clear() { count = 0; }
    size_t size() const { return count; }
    bool empty() const { return !count; }
    T* data() const { return items; }
    T* begin() const { return items; }
    T* end() const { return items + count; }
    T& back() const { return items[count - 1]; }
    T& operator[](size_t i) const { return items[i]; }
};
} // namespace std
