// The host's variables that need code to initialise them, and the standard library as launchers use it.
#define NDEBUG
#include <algorithm>
#include <cassert>
#include <cublas_v2.h>
#include <map>
#include <mutex>
#include <numeric>
#include <sstream>
#include <unordered_map>
#include <vector>

static int counted = 0;
static int count() { return ++counted; }
template <int A, int B> int add() { return A + B + 0 * count(); }

struct Workspace {
    int* data;
    explicit Workspace(int words = 1) { cudaMalloc(&data, 4 * words); }
    ~Workspace() { cudaFree(data); }
};

const char* DECOY = "static int first = count(); }"; /* { */ const int first = count();
namespace outer::inner {
namespace {
Workspace shared_space(8), *absent = nullptr,
    other_space;
}
static auto second = [] { return 10 * count(); }();
} // namespace outer::inner
struct Past { std::vector<int> of = {first, 5}; } past;
std::vector<int> history = past.of;

template <class T> int once_for_each_type() {
    static const int number = count();
    return number;
}

struct Tile { int values[32]; };
__global__ void reverse(int* out) {
    extern __shared__ Tile tile;
    tile.values[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = tile.values[31 - threadIdx.x];
}

static void report(int* out, const std::vector<int>& values) { cudaMemcpy(out, values.data(), 4 * values.size(), cudaMemcpyHostToDevice); }

static_assert(__builtin_clz(40) == 26 && __builtin_ctzll(1ULL << 40) == 40 && __builtin_popcount(-1) == 32 && __builtin_ffs(8) == 4);
static_assert(std::gcd(-12, 18L) == 6 && std::lcm(4, 6) == 12 && std::is_same_v<std::make_index_sequence<5>, std::index_sequence<0, 1, 2, 3, 4>>);
static_assert(std::is_convertible_v<int, double> && !std::is_convertible_v<int, int*> && std::is_same_v<std::common_type_t<int, char, long>, long>);

extern "C" void solve(const int* in, int* out, int line) {
    assert(never_declared);
    CASE(variables) {
        static int third = count(), sum = add<3, 4>();
        static Workspace local{2};
        static std::once_flag flag;
        std::call_once(flag, [&] { history.push_back(0); });
        static struct Calls { int number = 0; ~Calls() { count(); } } calls;
        thread_local int step = 1;
        history.back() = calls.number += step;
        cudaMemset(outer::inner::shared_space.data, 0, 32);
        cudaMemset(local.data, 0, 8);
        report(out, {first, outer::inner::second, third, sum, once_for_each_type<int>(), once_for_each_type<char>(), history[0], history[2]});
    }
    CASE(sorting) {
        std::vector<std::pair<int, int>> pairs;
        for (int i = 0; i < 100; i++) pairs.emplace_back(i * 7 % 10, i);
        std::stable_sort(pairs.begin(), pairs.end(), [](auto a, auto b) { return a.first > b.first; });
        std::vector<std::vector<int>> rows(1);
        for (auto [key, index] : pairs) rows.back().push_back(index);
        rows.resize(20, rows[0]);
        report(out, rows.back());
    }
    CASE(caches) {
        static std::map<std::pair<int, int>, int> ordered;
        static std::unordered_map<std::string, int> named;
        for (int i : {3, 1, 2, 1}) ordered[{i, -i}] += i;
        ordered.erase({2, -2});
        std::ostringstream key;
        key << "n" << -12 << '/' << 0.25;
        named[key.str()] = 9;
        named.emplace(std::string(2, 'x'), 4);
        report(out, {ordered.begin()->second, ordered.at({3, -3}), (int)ordered.size(), named["n-12/0.250000"], named["xx"], (int)named.count("x"),
                     __builtin_clz(counted) + __builtin_ctz(counted)});
    }
    CASE(whole_extern) reverse<<<1, 32>>>(out);
    CASE(pinned) {
        int* staged;
        cudaMallocHost(&staged, 4);
        *staged = 6;
        cudaMemcpyAsync(out, staged, 4, cudaMemcpyHostToDevice);
        cudaFreeHost(staged);
    }
    CASE(mapped) {
        int* staged;
        cudaHostAlloc(&staged, 128, cudaHostAllocDefault);
        reverse<<<1, 32>>>(staged); // here
    }
}
