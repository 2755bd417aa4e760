package segment

import "math"

// A Sample is what is known of each row beside its codes.
type Sample struct {
	// Signal is higher where things are worse.
	Signal []float32
	// Weight is about 1, and 0 for a row that does not count. The search changes it.
	Weight []float32
	// Stratum is Positive and Baseline, as they apply.
	Stratum []uint8
	Contrast
}

// The bits of a stratum.
const (
	Positive = 1
	Baseline = 2
	strata   = 4
)

// A Contrast says how the signals of some rows make their effect. Without any of the first three, it is their mean.
type Contrast struct {
	// Classes takes the mean of the negatives less that of the positives, and Scaled divides that by their spread.
	Classes, Scaled bool
	// Periods takes the effect of the baseline's rows from that of the others.
	Periods bool
	// FromZero asks that an effect be above 0, and not only above that of the rest.
	FromZero bool
	// EitherWay lets it be below instead.
	EitherWay bool
}

// moments are weighted totals of some rows.
type moments struct{ weight, squaredWeights, sum, squares float64 }

type cell [strata]moments

func (m *moments) add(other *moments, sign float64) {
	m.weight += sign * other.weight
	m.squaredWeights += sign * other.squaredWeights
	m.sum += sign * other.sum
	m.squares += sign * other.squares
}

// addRow adds one, or with a sign of -1 takes it out.
func (m *moments) addRow(s *Sample, row uint32, sign float64) {
	weight, signal := float64(s.Weight[row]), float64(s.Signal[row])
	signed := sign * weight
	m.weight += signed
	m.squaredWeights += signed * weight
	m.sum += signed * signal
	m.squares += signed * signal * signal
}

func (s *Sample) totalOf(rows []uint32) (c cell) {
	for _, row := range rows {
		c[s.Stratum[row]].addRow(s, row, 1)
	}
	return c
}

func (c *cell) add(other *cell) {
	for k := range c {
		c[k].add(&other[k], 1)
	}
}

func (c *cell) without(part *cell) cell {
	rest := *c
	for k := range rest {
		rest[k].add(&part[k], -1)
	}
	return rest
}

func (c *cell) weight() float64 { return c[0].weight + c[1].weight + c[2].weight + c[3].weight }

// rows returns how many of equal weight would tell as much. What is left of rows that were taken out counts as none.
func (m *moments) rows() float64 {
	if m.weight < 1e-6 || m.squaredWeights <= 0 {
		return 0
	}
	return m.weight * m.weight / m.squaredWeights
}

func (m *moments) mean() float64 { return m.sum / m.weight }

func (m *moments) variance() float64 { return max(m.squares/m.weight-m.mean()*m.mean(), 0) }

// leastRows of each stratum make a segment worth testing.
const leastRows = 10

// An effect has two variances: as if the rows were spread as all others are, and by their own spread if that is wider.
// The first ranks segments fairly, and the second keeps one wild row from making one.
type effect struct{ size, usualVariance, ownVariance float64 }

// A yardstick measures segments against all rows that are left.
type yardstick struct {
	Contrast
	total    cell
	variance [strata]float64
}

func newYardstick(c Contrast, total cell) *yardstick {
	y := &yardstick{Contrast: c, total: total}
	for k := range total {
		y.variance[k] = total[k].variance()
	}
	return y
}

func (y *yardstick) effectOf(c *cell) (effect, bool) {
	now, ok := y.effectIn(c, 0)
	if !ok || !y.Periods {
		return now, ok
	}
	before, ok := y.effectIn(c, Baseline)
	return now.less(before), ok
}

func (e effect) less(other effect) effect {
	return effect{e.size - other.size, e.usualVariance + other.usualVariance, e.ownVariance + other.ownVariance}
}

func (y *yardstick) effectIn(c *cell, period int) (effect, bool) {
	if !y.Classes {
		return y.meanOf(c, period)
	}
	positives, ok := y.meanOf(c, period+Positive)
	if !ok {
		return effect{}, false
	}
	negatives, ok := y.meanOf(c, period)
	e := negatives.less(positives)
	if !ok || !y.Scaled {
		return e, ok
	}
	const widest = 4 // At this distance the classes are all but apart.
	spread := math.Sqrt((c[period].variance()+c[period+Positive].variance())/2 + 1e-9)
	variance := 1/c[period].rows() + 1/c[period+Positive].rows()
	return effect{min(max(e.size/spread, -widest), widest), variance, variance}, true
}

func (y *yardstick) meanOf(c *cell, stratum int) (effect, bool) {
	m := &c[stratum]
	n := m.rows()
	if n < leastRows {
		return effect{}, false
	}
	usual := y.variance[stratum]
	return effect{m.mean(), usual / n, max(usual, m.variance()) / n}, true
}

// leastStatistic is how many of its own standard errors an effect must come to.
const leastStatistic = 2.5

// standing returns the square of the standard errors by which some rows stand out, or 0. It also returns by how much they do.
func (y *yardstick) standing(c *cell) (squared, excess float64) {
	own, ok := y.effectOf(c)
	if !ok || y.FromZero && !y.EitherWay && own.size <= 0 {
		return 0, 0
	}
	others := y.total.without(c)
	rest, ok := y.effectOf(&others)
	beyond := own.less(rest)
	if !ok || !y.EitherWay && beyond.size <= 0 {
		return 0, 0
	}
	if !y.FromZero {
		return beyond.squared(), math.Abs(beyond.size)
	}
	if own.size*beyond.size <= 0 {
		return 0, 0
	}
	return min(own.squared(), beyond.squared()), math.Abs(beyond.size)
}

// apart returns the square of the standard errors between a part's effect and that of the rest of its whole, by their own spreads.
func (y *yardstick) apart(part, whole *cell) float64 {
	others := whole.without(part)
	own, _ := y.effectOf(part)
	rest, ok := y.effectOf(&others)
	if !ok {
		return 0
	}
	beyond := own.less(rest)
	return beyond.size * beyond.size / beyond.ownVariance
}

// fitOf returns the likelihood's logarithm, but for constants, if some rows and all others each have a mean and a spread of their own.
func (y *yardstick) fitOf(c *cell) (fit float64) {
	others := y.total.without(c)
	for k := range c {
		for _, m := range []*moments{&c[k], &others[k]} {
			if m.rows() > 0 {
				fit -= m.weight * math.Log(m.variance()+y.variance[k]/100) // The floor keeps constant rows from deciding all.
			}
		}
	}
	return fit
}

func (e effect) squared() float64 {
	square := e.size * e.size
	if !(square > leastStatistic*leastStatistic*e.ownVariance) || e.usualVariance == 0 {
		return 0
	}
	return square / e.usualVariance
}
