package wire

// SaveSparse writes the elements that are not zero, each after its distance from the one before, and then 0.
func SaveSparse[T comparable](w *Writer, table []T, save func(T)) {
	var zero T
	last := -1
	for i, v := range table {
		if v != zero {
			w.Count(i - last)
			save(v)
			last = i
		}
	}
	w.Count(0)
}

// LoadSparse reads what SaveSparse wrote of a table of n elements. load reads element i.
func LoadSparse(r *Reader, n int, load func(i int)) {
	i := -1
	for {
		step := r.Count(n - 1 - i)
		if step == 0 {
			return
		}
		i += step
		load(i)
	}
}
