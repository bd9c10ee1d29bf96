// Stands in for <assert.h>, which reads NDEBUG anew each time that it is included. NVRTC defines `assert` beforehand.
#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __assertfail(#__VA_ARGS__, __FILE__, __LINE__, __func__, 1))
#endif
