package column

// Resize returns a slice of n elements of any content, reusing buf if it is large enough.
func Resize[T any](buf []T, n int) []T {
	if n > cap(buf) {
		return make([]T, n, n+n/8)
	}
	return buf[:n]
}

// Zeroed is Resize with the elements cleared.
func Zeroed[T any](buf []T, n int) []T {
	buf = Resize(buf, n)
	clear(buf)
	return buf
}

// Ensure returns *table, which it first makes n zeros if it is empty. A table thus costs nothing until it is used.
func Ensure[T any](table *[]T, n int) []T {
	if cap(*table) < n {
		*table = make([]T, n)
	} else if len(*table) == 0 {
		*table = Zeroed(*table, n)
	}
	return *table
}
