package column

// An Extent is what is known of some rows of a column without reading them. The zero Extent says nothing.
type Extent struct {
	// Ends has the column's kind, if that is known, with String for Coded. It has no rows, or else two that no
	// value is below and above. Those are never floats, since files leave NaN out of their statistics.
	Ends Column
	// Complete says that no row is missing, unless both ends are, and so all rows.
	Complete bool
}
