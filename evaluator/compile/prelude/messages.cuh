// Stands in for <string>, <iostream>, <sstream> and <stdexcept>. What is printed goes nowhere.
#pragma once

#include <whet/vector.cuh>

namespace std {
class string {
    vector<char> text; // with a NUL after it, unless it is empty

public:
    constexpr string() {}
    __noinline__ string(const char* from) { while (*from) *this += *from++; }
    __noinline__ string(size_t count, char value) { while (count--) *this += value; }
    __noinline__ string& operator+=(char value) {
        if (text.empty()) text.push_back(0);
        text.back() = value;
        text.push_back(0);
        return *this;
    }
    __noinline__ string& operator+=(string other) {
        for (char value : other) *this += value;
        return *this;
    }
    void push_back(char value) { *this += value; }
    void clear() { text.clear(); }

    size_t size() const { return text.size() - !text.empty(); }
    size_t length() const { return size(); }
    bool empty() const { return text.empty(); }
    const char* c_str() const { return text.empty() ? "" : text.data(); }
    char* begin() const { return text.data(); }
    char* end() const { return begin() + size(); }
    char& operator[](size_t i) const { return text[i]; }

    friend string operator+(string a, const string& b) { return move(a += b); }
    friend string operator+(string a, char b) { return move(a += b); }
    friend bool operator==(const string& a, const string& b) { return a.text == b.text; }
    friend bool operator!=(const string& a, const string& b) { return a.text != b.text; }
    friend bool operator<(const string& a, const string& b) { return a.text < b.text; }
};

// A fraction has six digits, as under "%f".
template <class T> __noinline__ string to_string(T value) {
    if constexpr (is_floating_point_v<T>) {
        uint64_t millionths = rint(fabs(double(value)) * 1e6);
        return (value < 0 ? "-" : "") + to_string(millionths / 1000000) + '.' + (to_string(millionths % 1000000 + 1000000).c_str() + 1);
    } else {
        char digits[24] = "", *at = digits + sizeof digits - 1;
        for (uint64_t rest = value < 0 ? -uint64_t(value) : uint64_t(value); rest || !*at; rest /= 10) *--at = '0' + rest % 10;
        if (value < 0) *--at = '-';
        return at;
    }
}

struct ostream {
    template <class T> ostream& operator<<(const T&) const { return const_cast<ostream&>(*this); }
    ostream& flush() const { return const_cast<ostream&>(*this); }
};
constexpr ostream cout, cerr, clog;
constexpr char endl = '\n';
constexpr struct __manipulator {} flush, fixed, scientific, hex, dec;
constexpr __manipulator setprecision(int) { return {}; }
constexpr __manipulator setw(int) { return {}; }

// Its text could be a cache's key, so it is kept, though not formatted.
class ostringstream {
    string text;

public:
    template <class T> ostringstream& operator<<(const T& value) {
        if constexpr (is_same_v<T, char> || is_convertible_v<const T&, string>) text += value;
        else if constexpr (is_pointer_v<T>) text += to_string((uintptr_t)value);
        else if constexpr (!is_same_v<T, __manipulator>) text += to_string(+value);
        return *this;
    }
    string str() const { return text; }
};
using stringstream = ostringstream;

struct exception {
    const char* what() const { return ""; }
};
struct runtime_error : exception {
    explicit runtime_error(const string&) {}
};
using invalid_argument = runtime_error;
using logic_error = runtime_error;
using out_of_range = runtime_error;
using bad_alloc = exception;
} // namespace std

// Device code has no exceptions. Nothing could catch one that leaves `solve`, so to throw is to exit.
struct __whet_thrower {
    template <class T> void operator=(const T&) {}
};
#define throw true ? abort() : __whet_thrower() =
