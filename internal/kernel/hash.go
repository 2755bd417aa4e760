package kernel

import "math"

// Hash is SplitMix64's output function. It is the same in every process and release.
func Hash(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Poisson returns how often a replicate of a bootstrap draws a unit: a Poisson
// number of mean 1, whose chances are rounded to 1/4096. unit must be a hash.
func Poisson(unit, replicate uint64) uint8 {
	return poisson[Hash(unit+replicate*0x9e3779b97f4a7c15)>>52]
}

var poisson = func() (table [4096]uint8) {
	k := 0
	chance := math.Exp(-1)
	upTo := chance
	for i := range table {
		for (float64(i)+0.5)/4096 > upTo {
			k++
			chance /= float64(k)
			upTo += chance
		}
		table[i] = uint8(k)
	}
	return table
}()
