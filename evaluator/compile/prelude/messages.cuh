// Stands in for <iostream>, <string> and <stdexcept>, as far as reporting an error needs them. The text goes nowhere.
#pragma once

namespace std {
struct ostream {
    template <class T> const ostream& operator<<(const T&) const { return *this; }
};
constexpr ostream cout, cerr, clog;
constexpr char endl = '\n', flush = 0, fixed = 0, scientific = 0;
constexpr int setprecision(int) { return 0; }
constexpr int setw(int) { return 0; }

struct string {
    string(const char* = "") {}
};
inline string operator+(const string&, const string&) { return {}; }
template <class T> string to_string(T) { return {}; }

struct runtime_error {
    explicit runtime_error(const string&) {}
};
using invalid_argument = runtime_error;
using logic_error = runtime_error;
} // namespace std

// Device code has no exceptions. Nothing could catch one that leaves `solve`, so to throw is to exit.
struct __whet_thrower {
    template <class T> void operator=(const T&) { abort(); }
};
#define throw __whet_thrower() =
