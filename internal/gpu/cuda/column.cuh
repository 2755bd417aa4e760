// Reading a column of any numeric type.

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef long long i64;

// The numbers in kinds.go.
enum { NONE, BOOL, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64, FLOAT32, FLOAT64, FLOAT16 = 14, BFLOAT16 };

struct Column {
  const char *data;
  i64 stride;  // in bytes
  i64 kind;
};

template <class T>
__device__ T element(const Column &c, u32 row) {
  return *(const T *)(c.data + row * c.stride);
}

__device__ float from_half(u32 bits) {
  u32 sign = (bits & 0x8000) << 16, rest = (bits & 0x7fff) << 13;
  // The product moves the exponent's bias, also for subnormal numbers.
  u32 size = rest >= 0x7c00 << 13 ? rest | 0x7f800000 : __float_as_uint(__uint_as_float(rest) * __uint_as_float(239 << 23));
  return __uint_as_float(sign | size);
}

// narrow reads the kinds that a float holds exactly.
__device__ float narrow(const Column &c, u32 row) {
  switch (c.kind) {
    case FLOAT32: return element<float>(c, row);
    case FLOAT16: return from_half(element<u16>(c, row));
    case BFLOAT16: return __uint_as_float((u32)element<u16>(c, row) << 16);
    case INT8: return element<signed char>(c, row);
    case INT16: return element<short>(c, row);
    case UINT16: return element<u16>(c, row);
    case BOOL: return element<u8>(c, row) != 0;
  }
  return element<u8>(c, row);
}

// value is 1 for a column that is absent.
__device__ double value(const Column &c, u32 row) {
  switch (c.kind) {
    case NONE: return 1;
    case FLOAT64: return element<double>(c, row);
    case INT32: return element<int>(c, row);
    case UINT32: return element<u32>(c, row);
    case INT64: return (double)element<i64>(c, row);
    case UINT64: return (double)element<u64>(c, row);
  }
  return narrow(c, row);
}

// float_key orders as the float with these bits does. -0 and +0 get one key.
template <class U>
__device__ U float_key(U bits) {
  const U sign = (U)1 << (8 * sizeof(U) - 1);
  return bits & sign ? sign - (bits ^ sign) : sign + bits;
}

// key orders as the value does, and has 32 bits unless the kind has more.
__device__ u64 key(const Column &c, u32 row) {
  switch (c.kind) {
    case FLOAT64: return float_key(element<u64>(c, row));
    case INT32: return element<u32>(c, row) ^ 1u << 31;
    case UINT32: return element<u32>(c, row);
    case INT64: return element<u64>(c, row) ^ 1ull << 63;
    case UINT64: return element<u64>(c, row);
  }
  return float_key(__float_as_uint(narrow(c, row)));
}
