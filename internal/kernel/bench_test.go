package kernel

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

// BenchmarkKernels times each kernel beside its twin, on input that stays in cache.
func BenchmarkKernels(b *testing.B) {
	const n = 2048
	rng := rand.New(rand.NewPCG(1, 1))
	x := fill(n, func() float64 { return 1 - rng.Float64() })
	y, out := narrowed(x), make([]float64, n)
	class := fill(n, func() uint8 { return uint8(rng.IntN(2)) })
	keys := fill(n, func() uint16 { return uint16(rng.Uint32()) })
	text := bytes.Repeat([]byte("0,0.03125001,123456789012,US\n"), n)[:n]
	u32, i64, u16 := make([]uint32, n), make([]int64, n), make([]uint16, n)
	bounds := Index(make([]uint32, n), text, ',', '\n', '"')[4:]
	low := make([]uint8, n)
	var table [8]uint32
	var four [4]float64
	cold := bytes.Repeat([]byte{1}, 256<<20)
	readStrips := func(prefetch bool) { // short ones, far apart
		var strips [32][]byte
		for i := range strips {
			strips[i] = cold[rng.IntN(len(cold)-512):][:512]
			if prefetch {
				Prefetch(strips[i])
			}
		}
		for _, strip := range strips {
			class[0] = maxByteGo(strip) & 1
		}
	}
	var set KeySet
	set.Add(keys[:200])
	set.Seal()
	for _, k := range []struct {
		name         string
		kernel, twin func()
	}{
		{"Bounds32", func() { Bounds32(y) }, func() { _, y[0], _ = boundsGo(y) }},
		{"Bounds64", func() { Bounds64(x) }, func() { _, x[0], _ = boundsGo(x) }},
		{"MaxByte", func() { MaxByte(class) }, func() { class[0] = maxByteGo(class) }},
		{"Widen32", func() { Widen32(out, y) }, func() { convertGo(out, y) }},
		{"Widen8", func() { Widen8(out, class) }, func() { convertGo(out, class) }},
		{"Narrow", func() { Narrow(y, x) }, func() { convertGo(y, x) }},
		{"LowBytes", func() { LowBytes(low, u32) }, func() { lowBytesGo(low, u32) }},
		{"PickFew", func() { PickFew(u32, table[:], u32) }, func() { pickFewGo(u32, &table, u32) }},
		{"Highest", func() { Highest(out[:12], class[:100], 4) }, func() { highestGo(out[:12], class[:100], 4) }},
		{"WeightAbove", func() { WeightAbove(&four, &four, x[:20], x) }, func() { weightAboveGo(&four, &four, x[:20], x) }},
		{"Total", func() { Total(x, x) }, func() { sumGo(new(lanes), x, x) }},
		{"Log", func() { copy(out, x); NegativeLog(out) }, func() { copy(out, x); logGo(out) }},
		{"Split", func() { Split(u32, u16, y, class) }, func() { splitGo(u32, u16, y, class) }},
		{"Cells32", func() { Cells32(u32, y, class, 4096, 4095) }, func() { cells32Go(u32, y, class, 4096, 4095) }},
		{"Decimals", func() { Decimals(out[:64], text, bounds, 4) }, func() { decimalsGo(out[:64], text, bounds, 4) }},
		{"Prefetch", func() { readStrips(true) }, func() { readStrips(false) }},
		{"Cells", func() { Cells(u32, x, class, 4096) }, func() { cellsGo(u32, x, class, 4096) }},
		{"KeySet", func() { set.Slots(u32, keys) }, func() { slotsGo(u32, &set, keys) }},
		{"Above", func() { Above(i64, x[:16]) }, func() { aboveGo(i64, x[:16]) }},
		{"Pairs", func() { Pairs(x[:4], x[:64]) }, func() { g, e := pairsGo(x[:4], x[:64]); i64[0] = int64(g + e) }},
		{"LaneMax", func() { LaneMax(out[:16], x[:96]) }, func() { laneMaxGo(out[:16], x[:96]) }},
		{"AtLeast", func() { AtLeast(u32, x[:96], 0.8) }, func() { atLeastGo(u32, x[:96], 0.8, 0) }},
		{"Index", func() { Index(u32, text, ',', '\n', '"') }, func() { indexGo(u32, text, ',', '\n', '"', 0) }},
	} {
		for i, run := range []func(){k.kernel, k.twin} {
			b.Run(k.name+"/"+[]string{Path(), "twin"}[i], func(b *testing.B) {
				for b.Loop() {
					run()
				}
			})
		}
	}
}
