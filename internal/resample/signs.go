package resample

import (
	"context"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/exact"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/parallel"
)

// flipSigns is the paired randomisation test: the share of ways to swap the two models, group by group, that put them at least as far apart.
// It tries all ways if there are no more than the replicates, and else draws that many. It reorders the differences.
func flipSigns(ctx context.Context, differences []float64, how Request, threads int) float64 {
	seen := math.Abs(exact.Total(differences))
	differences = slices.DeleteFunc(differences, func(d float64) bool { return d == 0 })
	for i, d := range differences {
		differences[i] = math.Abs(d)
	}
	slices.Sort(differences) // so that the order of the groups leaves no trace
	seen -= 1e-11 * exact.Total(differences)

	exhaustive := len(differences) < 31 && 1<<len(differences) <= how.Replicates
	ways := how.Replicates
	if exhaustive {
		ways = 1 << len(differences)
	}
	sums := make([]float64, ways)
	parallel.Spans(threads, ways, (ways-1)/threads+1, func(from, to int) {
		for first := 0; first < len(differences) && ctx.Err() == nil; first += 64 {
			tables := signTables(differences[first:min(first+64, len(differences))])
			stream := kernel.Hash(kernel.Hash(how.Seed) + uint64(first))
			for way := from; way < to; way++ {
				signs := uint64(way)
				if !exhaustive {
					signs = kernel.Hash(stream + signs*0x9e3779b97f4a7c15)
				}
				for i := range tables {
					sums[way] += tables[i][uint8(signs>>(8*i))]
				}
			}
		}
	})
	asFar := 0
	for _, sum := range sums {
		asFar += kernel.Bit(math.Abs(sum) >= seen)
	}
	if exhaustive {
		return float64(asFar) / float64(ways)
	}
	return float64(asFar+1) / float64(ways+1) // The way that was seen is one more.
}

// signTables gives, for each 8 values, their total under each choice of signs.
func signTables(values []float64) (tables [][256]float64) {
	for some := range slices.Chunk(values, 8) {
		var table [256]float64
		for bit := range 8 {
			value := 0.0
			if bit < len(some) {
				value = some[bit]
			}
			for signs := range 1 << bit {
				table[signs|1<<bit] = table[signs] - value
				table[signs] += value
			}
		}
		tables = append(tables, table)
	}
	return tables
}
