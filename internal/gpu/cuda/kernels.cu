// The kernels of package gpu. Each runs with THREADS threads in a block, on fewer than 2^31 rows.
// kernels.go lays out their arguments in Go, and ../compile.py makes kernels.ptx.

#define KERNEL extern "C" __global__ void __launch_bounds__(THREADS)

#include "column.cuh"
#include "scan.cuh"
#include "survey.cuh"
#include "sort.cuh"
#include "tally.cuh"
#include "top.cuh"
