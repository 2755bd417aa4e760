package kernel

import "unsafe"

// Transpose copies a matrix that lies by rows of some width into columns, which start step apart in dst.
func Transpose[T uint32 | uint64](dst []T, step int, matrix []T, width int) {
	size := int(unsafe.Sizeof(T(0)))
	band := 64 / size // rows, which fill a cache line of each column
	rows := len(matrix) / width
	tiled := 0
	if width*size >= 16 {
		tiled = bulk(rows, band)
	}
	for row := 0; row < tiled; row += band {
		_ = dst[(width-1)*step+row+band-1]
		transposeAVX2(unsafe.Pointer(&dst[row]), unsafe.Pointer(&matrix[row*width]), step*size, width*size, size)
	}
	transposeGo(dst[tiled:], step, matrix[tiled*width:], width)
}

func transposeGo[T uint32 | uint64](dst []T, step int, matrix []T, width int) {
	const band = 16 // rows, which stay in cache until all their columns are done
	for from := 0; from < len(matrix)/width; from += band {
		rows := min(band, len(matrix)/width-from)
		for c := range width {
			column := dst[c*step+from:][:rows]
			for i := range column {
				column[i] = matrix[(from+i)*width+c]
			}
		}
	}
}
