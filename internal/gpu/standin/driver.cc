// A libcuda.so.1 for machines with no GPU. It is compiled against NVIDIA's cuda.h, so its calls have
// the real names and types, and it runs the real kernel source. It is stricter than a driver:
// work runs only when it is waited for, fresh memory is garbage, the host cannot touch device
// memory, reading past an allocation crashes, and a call in the wrong context aborts.

#include <cuda.h>
#include <sys/mman.h>

#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "threads.h"

#include "../cuda/kernels.cu"

typedef std::function<void()> Work;

struct CUctx_st { int device; };
struct CUmod_st { CUcontext context; std::string ptx; };
struct CUstream_st { CUcontext context; std::vector<Work> queue; };
struct CUfunc_st { CUcontext context; Work (*bind)(void **arguments); };

namespace {

struct Allocation { CUcontext context; char *map; size_t mapped, size; bool pooled; };

constexpr size_t PAGE = 1 << 16;
std::mutex mutex;
bool started;
CUctx_st primary[2] = {{0}, {1}};
thread_local std::vector<CUcontext> current;
std::map<CUdeviceptr, Allocation> allocations;
std::vector<CUstream> streams;
long until_failure, launches, last_device, bytes_to_host;
size_t capacity = -1, used;

#define LOCKED std::lock_guard<std::mutex> lock(mutex)
#define MAY_FAIL(error) if (--until_failure == 0) return error

CUcontext context() {
  if (!started || current.empty()) misuse("no context is current");
  return current.back();
}

template <class T>
T *own(T *object) {
  if (object->context != context()) misuse("an object is used outside its context");
  return object;
}

Allocation *holding(CUdeviceptr at, size_t size = 1) {
  auto found = allocations.upper_bound(at);
  if (found == allocations.begin()) return nullptr;
  --found;
  return at + size <= found->first + found->second.size ? &found->second : nullptr;
}

void drain(CUstream stream) {
  if (stream->queue.empty()) return;
  auto protect = [&](int access) {
    for (auto &[_, a] : allocations)
      if (a.context->device == stream->context->device) mprotect(a.map + PAGE, a.mapped - 2 * PAGE, access);
  };
  protect(PROT_READ | PROT_WRITE);
  for (Work &work : stream->queue) work();
  stream->queue.clear();
  protect(PROT_NONE);
}

CUresult copy(void *to, const void *from, size_t size, CUdeviceptr device_side, CUstream stream) {
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  if (!holding(device_side, size)) misuse("a copy leaves its allocation");
  own(stream)->queue.push_back([=] { memcpy(to, from, size); });
  return CUDA_SUCCESS;
}

template <class... Args, size_t... I>
Work bound(void (*kernel)(Args...), void **arguments, std::index_sequence<I...>) {
  return std::bind(kernel, *(Args *)arguments[I]...);
}

template <class... Args>
Work bound(void (*kernel)(Args...), void **arguments) {
  return bound(kernel, arguments, std::index_sequence_for<Args...>());
}

#define ENTRY(name) {#name, [](void **arguments) { return bound(name, arguments); }}
const std::map<std::string, Work (*)(void **)> kernels = {
    ENTRY(survey), ENTRY(pack), ENTRY(make_keys), ENTRY(count_digits), ENTRY(scan_digits), ENTRY(scatter_digits),
    ENTRY(mark_edges), ENTRY(tiers), ENTRY(pairs), ENTRY(count_top), ENTRY(gather_top)};

}  // namespace

CUresult cuInit(unsigned flags) {
  const char *visible = getenv("CUDA_VISIBLE_DEVICES");
  started = !flags && (!visible || *visible);
  return started ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuGetErrorString(CUresult error, const char **text) {
  *text = error == CUDA_ERROR_NO_DEVICE ? "no device" : "a failure of the stand-in";
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  *device = 100 + ordinal;
  return ordinal >= 0 && ordinal < 2 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetCount(int *count) {
  *count = 2;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  if (device < 100) misuse("an ordinal is given for a device");
  *context = &primary[device - 100];
  return CUDA_SUCCESS;
}

CUresult cuCtxCreate(CUcontext *context, unsigned, CUdevice device) { return cuCtxPushCurrent(*context = new CUctx_st{device - 100}); }

CUresult cuCtxGetId(CUcontext context, unsigned long long *id) {
  *id = (unsigned long long)context / 4;
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
  current.push_back(context);
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *popped) {
  *popped = context();
  current.pop_back();
  return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() {
  LOCKED;
  for (CUstream stream : streams)
    if (stream->context == context()) drain(stream);
  return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *data, CUpointer_attribute attribute, CUdeviceptr at) {
  LOCKED;
  const Allocation *a = holding(at);
  if (!a) return CUDA_ERROR_INVALID_VALUE;
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT: *(CUcontext *)data = a->pooled ? nullptr : a->context; break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: *(int *)data = a->context->device; break;
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: own(a), *(CUdeviceptr *)data = at; break;
    default: misuse("an unknown attribute is asked for");
  }
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  LOCKED;
  MAY_FAIL(CUDA_ERROR_INVALID_PTX);
  *module = new CUmod_st{context(), (const char *)image};
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  LOCKED;
  static std::map<std::pair<CUmodule, std::string>, CUfunc_st> found;
  if (!found.count({own(module), name})) {
    if (module->ptx.find(".entry " + std::string(name) + "(") == std::string::npos) return CUDA_ERROR_NOT_FOUND;
    found[{module, name}] = {context(), kernels.at(name)};
  }
  *function = &found[{module, name}];
  return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  LOCKED;
  MAY_FAIL(CUDA_ERROR_OUT_OF_MEMORY);
  if (flags != CU_STREAM_NON_BLOCKING) misuse("a stream would hold up the default one");
  streams.push_back(*stream = new CUstream_st{context(), {}});
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
  LOCKED;
  if (stream == CU_STREAM_PER_THREAD) misuse("this thread's stream is not the caller's");
  if (stream && stream != CU_STREAM_LEGACY) drain(own(stream));
  MAY_FAIL(CUDA_ERROR_LAUNCH_FAILED);
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream) {
  LOCKED;
  if (!own(stream)->queue.empty()) misuse("a stream ends with work that nobody waited for");
  streams.erase(std::find(streams.begin(), streams.end(), stream));
  delete stream;
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *at, size_t size) {
  LOCKED;
  MAY_FAIL(CUDA_ERROR_OUT_OF_MEMORY);
  if (!size) return CUDA_ERROR_INVALID_VALUE;
  if (used + size > capacity) return CUDA_ERROR_OUT_OF_MEMORY;
  const size_t mapped = (size + PAGE - 1) / PAGE * PAGE + 2 * PAGE;
  char *map = (char *)mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char *data = map + mapped - PAGE - size;  // It ends at a page that stays out of reach.
  memset(data, 0xa5, size);
  mprotect(map, mapped, PROT_NONE);
  allocations[*at = (CUdeviceptr)data] = {context(), map, mapped, size, false};
  used += size;
  return CUDA_SUCCESS;
}

CUresult cuMemAllocAsync(CUdeviceptr *at, size_t size, CUstream) {
  const CUresult result = cuMemAlloc(at, size);
  LOCKED;
  if (result == CUDA_SUCCESS) allocations[*at].pooled = true;
  return result;
}

CUresult cuMemFree(CUdeviceptr at) {
  LOCKED;
  if (!allocations.count(at)) misuse("memory is freed twice, or was never allocated");
  const Allocation *a = own(&allocations[at]);
  munmap(a->map, a->mapped);
  used -= a->size;
  allocations.erase(at);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t size, CUstream stream) {
  LOCKED;
  return copy((void *)to, from, size, to, stream);
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t size, CUstream stream) {
  LOCKED;
  bytes_to_host += size;
  return copy(to, (void *)from, size, from, stream);
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned y, unsigned z, unsigned block, unsigned block_y, unsigned block_z,
                        unsigned shared, CUstream stream, void **arguments, void **extra) {
  LOCKED;
  MAY_FAIL(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
  if (!blocks || block != threads::BLOCK || y * z * block_y * block_z != 1 || shared || extra) misuse("a launch has the wrong shape");
  own(stream)->queue.push_back([blocks, work = own(function)->bind(arguments)] { threads::run(blocks, work); });
  launches++;
  last_device = stream->context->device;
  return CUDA_SUCCESS;
}

// What tests may ask.

template <class... Args>
static std::string shape(CUresult (*)(Args...)) {
  return {char('0' + sizeof(Args))...};
}

#define TEXT(symbol) #symbol
#define CALL(name) " " TEXT(name) ":" + shape(name) +

// Each call's symbol, and the sizes of its arguments, by cuda.h.
extern "C" const char *standin_calls() {
  static const std::string all = CALL(cuInit) CALL(cuGetErrorString) CALL(cuDeviceGet) CALL(cuDeviceGetCount) CALL(cuDevicePrimaryCtxRetain)
      CALL(cuCtxGetId) CALL(cuCtxPushCurrent) CALL(cuCtxPopCurrent) CALL(cuCtxSynchronize) CALL(cuPointerGetAttribute) CALL(cuModuleLoadData)
      CALL(cuModuleGetFunction) CALL(cuStreamCreate) CALL(cuStreamSynchronize) CALL(cuStreamDestroy) CALL(cuMemAlloc) CALL(cuMemFree)
      CALL(cuMemcpyHtoDAsync) CALL(cuMemcpyDtoHAsync) CALL(cuLaunchKernel) "";
  return all.c_str();
}

// Makes the nth of the next calls that can fail do so, and returns how many were left of the last such count.
extern "C" long standin_fail(long nth) { LOCKED; return std::exchange(until_failure, nth); }
extern "C" void standin_capacity(size_t bytes) { LOCKED; capacity = bytes; }
extern "C" long standin_held() { LOCKED; return allocations.size() + streams.size(); }
extern "C" long standin_last_device() { LOCKED; return last_device; }
extern "C" long standin_launches() { LOCKED; return launches; }
extern "C" long standin_bytes_to_host() { LOCKED; return bytes_to_host; }
