package metric

import (
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/number"
)

func init() {
	register(Def{
		Name:    "kappa",
		Family:  ofClasses,
		Summary: "Cohen's kappa: how far agreement with the labels exceeds chance.",
		Help:    "1 minus the mean distance between the true and the predicted class, over what it would be if they were independent.",
		Better:  Higher,
		Range:   Range{-1, 1},
		Options: []Option{{
			Name:    "weights",
			Choices: []string{"linear", "quadratic"},
			Help: "For classes in order: the distance is the difference of their numbers, or its square. Otherwise it is 1 between any two. " +
				"Predicted classes that are all numbers stand for themselves.",
		}, thresholdOption},
		Needs: oneLabelNeeds,
		Bind: func(s *Spec) error {
			f := overOutcomes(Decision{Threshold: s.Float("threshold")}, plainKappa)
			if s.Typed("weights") {
				f = overOutcomes(f.Decision, func(o *Outcomes) Value { return orderedKappa(o, s.Option("weights") == "quadratic") })
				f.Matrix = true
			}
			s.Read = f
			return nil
		},
	})
}

func plainKappa(o *Outcomes) Value {
	byChance := 0.0
	for _, c := range o.Class {
		byChance += float64((c.TP + c.FN) / o.Weight * ((c.FN + c.TN) / o.Weight))
	}
	if len(slices.DeleteFunc(slices.Clone(o.Class), isAbsent)) < 2 { // Rounding may have left some true negatives.
		byChance = 0
	}
	return kappaOf(misses(o)/o.Weight, byChance)
}

func kappaOf(observed, byChance float64) Value {
	return ratio(byChance-observed, byChance, "all labels and predictions are of one class")
}

func orderedKappa(o *Outcomes, squared bool) Value {
	places, byAlphabet := placesOf(o)
	var observed, byChance float64
	for is, row := range o.Matrix {
		labelled := (o.Class[is].TP + o.Class[is].FN) / o.Weight
		for as, weight := range row {
			distance := math.Abs(places[is] - places[as])
			if squared {
				distance *= distance
			}
			predicted := (o.Class[as].TP + o.Class[as].FP) / o.Weight
			observed += float64(distance * (weight / o.Weight))
			byChance += float64(distance * labelled * predicted)
		}
	}
	v := kappaOf(observed, byChance)
	if byAlphabet {
		v.Notices = []string{"the distances follow the alphabetical order of the classes; for another, list them with --classes"}
	}
	return v
}

// placesOf returns where each class lies on its scale, and whether nothing but the alphabet may have put it there.
func placesOf(o *Outcomes) (places []float64, byAlphabet bool) {
	areWords := slices.ContainsFunc(o.Names, isWord)
	for i := range o.Class {
		place := float64(i)
		if o.Names != nil && !areWords {
			place, _ = number.Parse(o.Names[i])
		}
		places = append(places, place)
	}
	return places, areWords && len(o.Names) > 2 && slices.IsSorted(o.Names)
}
