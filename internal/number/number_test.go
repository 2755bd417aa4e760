package number

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func agreeWithStrconv(t *testing.T, s string) {
	t.Helper()
	if got, ok := plain(s); ok {
		want, err := strconv.ParseFloat(s, 64)
		if err != nil || math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("plain(%q) = %v; strconv gives %v, %v", s, got, want, err)
		}
	}
	want, isInt := new(big.Int).SetString(s, 10)
	isInt = isInt && want.String() == s && (want.IsInt64() || want.IsUint64())
	magnitude, negative, ok := Integer(s)
	if ok != isInt || ok && (negative != (want.Sign() < 0) || magnitude != want.Abs(want).Uint64()) {
		t.Fatalf("Integer(%q) = %v, %v, %v", s, magnitude, negative, ok)
	}
}

func TestAgreesWithStrconv(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		v := rng.NormFloat64() * math.Pow(10, float64(rng.IntN(30)-15))
		agreeWithStrconv(t, strconv.FormatFloat(v, "fge"[rng.IntN(3)], rng.IntN(24)-1, 64))
		agreeWithStrconv(t, strconv.FormatFloat(v, 'f', -1, 64))
		// Halfway between two float64, and a hair to either side.
		half := strconv.FormatUint(1<<52+rng.Uint64N(1<<52), 10)
		agreeWithStrconv(t, half+[]string{".5", ".499", ".501"}[rng.IntN(3)])
	}
}

func FuzzParse(f *testing.F) {
	for _, s := range []string{"", "-", ".", "-0", "007", "1.e-05", "0.1234567:", "18446744073709551615", "18446744073709551616",
		"-9223372036854775808", "-9223372036854775809", "0.00000000000000000000000001", "1234567\xb0", strings.Repeat("9", 20)} {
		f.Add(s)
	}
	f.Fuzz(agreeWithStrconv)
}

func TestCell(t *testing.T) {
	for s, want := range map[string]float64{" 0.5 ": 0.5, "+1": 1, "1E3": 1000, "True": 1, "FALSE": 0, "-inf": math.Inf(-1),
		"": math.NaN(), " ": math.NaN(), "NaN": math.NaN(), "-nan": math.NaN(), "NA": math.NaN()} {
		got, ok := Cell(s)
		if !ok || got != want && math.IsNaN(got) != math.IsNaN(want) || !math.IsNaN(want) && got != want {
			t.Errorf("Cell(%q) = %v, %v; want %v", s, got, ok, want)
		}
	}
	for _, s := range []string{"0x10", "1_000", "1,5", "1e999", "na", "N/A", "1 2", "5%", "-", "."} {
		if got, ok := Cell(s); ok {
			t.Errorf("Cell(%q) = %v, want a refusal", s, got)
		}
	}
}

func BenchmarkParse(b *testing.B) {
	for _, s := range []string{"0.031250013", "0.031250013038516045"} {
		b.Run(s+"/assay", func(b *testing.B) {
			for b.Loop() {
				Cell(s)
			}
		})
		b.Run(s+"/strconv", func(b *testing.B) {
			for b.Loop() {
				_, _ = strconv.ParseFloat(s, 64)
			}
		})
	}
}
