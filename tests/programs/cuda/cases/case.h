// A program of cases, which runs the one that its argument names. Each passes on an NVIDIA GPU too.

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>

static int failures;

static void compare(int line, const char *what, long got, long wanted) {
    if (got != wanted) failures++, fprintf(stderr, "line %d: %s gave %ld, not %ld\n", line, what, got, wanted);
}

#define GIVES(call, code) compare(__LINE__, #call, (long)(call), (long)(code))
#define REQUIRE(condition) compare(__LINE__, #condition, !!(condition), true)
// For a launch, whose error is only the thread's last.
#define LEAVES(code, ...) (cudaGetLastError(), __VA_ARGS__, compare(__LINE__, #__VA_ARGS__, cudaGetLastError(), code))
#define OK(call) GIVES(call, 0)

static std::map<std::string, void (*)()> cases;
#define CASE(name) \
    static void name(); \
    static bool has_##name = cases[#name] = name; \
    static void name()

template <class T> T *zeros(size_t count = 1) {
    T *memory;
    OK(cudaMalloc(&memory, count * sizeof(T)));
    OK(cudaMemset(memory, 0, count * sizeof(T)));
    OK(cudaDeviceSynchronize());
    return memory;
}

template <class T> T fetch(const T *address) {
    T value;
    OK(cudaDeviceSynchronize());
    OK(cudaMemcpy(&value, address, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

static cudaStream_t new_stream(unsigned flags = 0) {
    cudaStream_t stream;
    OK(cudaStreamCreateWithFlags(&stream, flags));
    return stream;
}

// Holds a stream up until it is opened.
struct Gate {
    std::atomic<bool> is_open{false};

    explicit Gate(cudaStream_t stream) {
        OK(cudaLaunchHostFunc(stream, [](void *gate) { while (!((Gate *)gate)->is_open) usleep(100); }, this));
    }
};

int main(int, char **words) {
    alarm(120);
    cases.at(words[1])();
    puts(failures ? "failed" : "passed");
    return failures != 0;
}
