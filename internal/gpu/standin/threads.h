// Runs kernels on the CPU, with a fiber for each thread of a block. One warp runs until
// it must wait, and warps and lanes go in shuffled orders, so a missing barrier shows.

#include <setjmp.h>
#include <ucontext.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <random>

[[noreturn]] static void misuse(const char *what) {
  fprintf(stderr, "stand-in driver: %s\n", what);
  abort();
}

static struct { unsigned x; } threadIdx, blockIdx, gridDim;

namespace threads {

constexpr unsigned BLOCK = 256, LANES = 32;
enum Wait { READY, AT_WARP, AT_BLOCK, DONE };

static struct Fiber {
  jmp_buf at;  // Not swapcontext, which makes a system call.
  Wait wait;
  bool vote;
  alignas(16) char stack[32 << 10];
} fibers[BLOCK];
static jmp_buf scheduler;
static unsigned ballot;
static const std::function<void()> *kernel;

static void pause(Wait wait) {
  fibers[threadIdx.x].wait = wait;
  if (!_setjmp(fibers[threadIdx.x].at)) _longjmp(scheduler, 1);
}

static void __attribute__((noinline)) resume(unsigned thread) {
  threadIdx.x = thread;
  if (!_setjmp(scheduler)) _longjmp(fibers[thread].at, 1);
}

static void __attribute__((noinline)) start(unsigned thread) {
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {fibers[thread].stack, 0, sizeof fibers[thread].stack};
  makecontext(&context, [] { for (;; (*kernel)()) pause(DONE); }, 0);
  threadIdx.x = thread;
  if (!_setjmp(scheduler)) setcontext(&context);
}

static std::minstd_rand chance;

static Wait run_warp(unsigned first) {
  for (;;) {
    unsigned votes = 0, flip = chance() % LANES;
    for (unsigned i = 0; i < LANES; i++) resume(first + (i ^ flip));
    for (unsigned lane = 0; lane < LANES; lane++) {
      if (fibers[first + lane].wait != fibers[first].wait) misuse("the lanes of a warp wait at different barriers");
      votes |= fibers[first + lane].vote << lane;
    }
    if (ballot = votes; fibers[first].wait != AT_WARP) return fibers[first].wait;
  }
}

static void run(unsigned blocks, const std::function<void()> &body) {
  for (unsigned t = 0; t < BLOCK && !kernel; t++) start(t);
  kernel = &body, gridDim.x = blocks;
  for (unsigned b = 0, backwards = chance() % 2; b < blocks; b++) {
    blockIdx.x = backwards ? blocks - 1 - b : b;
    for (unsigned done = 0; !done;) {
      const unsigned warps = BLOCK / LANES, flip = chance() % warps;
      for (unsigned w = 0; w < warps; w++) done += run_warp((w ^ flip) * LANES) == DONE;
      if (done % warps) misuse("some threads of a block end while others wait for them");
    }
  }
}

template <class To, class From>
To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

}  // namespace threads

// What CUDA C++ has built in, as far as the kernels use it.
#define __device__
#define __global__
#define __shared__ static
#define __launch_bounds__(n)
using std::max;
using std::min;
static void __syncthreads() { threads::pause(threads::AT_BLOCK); }
static void __syncwarp() { threads::pause(threads::AT_WARP); }
static unsigned __ballot_sync(unsigned mask, bool vote) {
  if (~mask) misuse("a vote leaves out some lanes");
  threads::fibers[threadIdx.x].vote = vote;
  __syncwarp();
  return threads::ballot;
}
static int __popc(unsigned x) { return __builtin_popcount(x); }
static void atomicAdd(unsigned *to, unsigned x) { *to += x; }
constexpr auto __float_as_uint = threads::same_bits<unsigned, float>;
constexpr auto __uint_as_float = threads::same_bits<float, unsigned>;
constexpr auto __double_as_longlong = threads::same_bits<long long, double>;
constexpr auto __longlong_as_double = threads::same_bits<double, long long>;
