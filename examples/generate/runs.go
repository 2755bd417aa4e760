package main

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
)

const topics, pool, depth = 30, 20, 10

func gradeOf(query, doc int) int {
	return max(rand.New(rand.NewPCG(uint64(query), uint64(doc))).IntN(7)-4, 0)
}

func intentOf(query int) string { return []string{"question", "name"}[query%2] }

// qrels leaves the last documents of each query unjudged.
func qrels(_ *rand.Rand, out *bytes.Buffer) {
	for query := range topics {
		for doc := range pool - 2 {
			fmt.Fprintf(out, "q%d 0 d%d %d\n", query, doc, gradeOf(query, doc))
		}
	}
}

func queries(_ *rand.Rand, out *bytes.Buffer) {
	fmt.Fprintln(out, "query,intent")
	for query := range topics {
		fmt.Fprintf(out, "q%d,%s\n", query, intentOf(query))
	}
}

// run sees each grade through noise, of which it has one amount for questions and another for names.
func run(tag string, ofQuestions, ofNames float64) func(*rand.Rand, *bytes.Buffer) {
	noise := map[string]float64{"question": ofQuestions, "name": ofNames}
	return func(_ *rand.Rand, out *bytes.Buffer) {
		rng := rand.New(rand.NewPCG(uint64(len(tag)), 1))
		for query := range topics {
			docs := rng.Perm(pool)
			scores := make([]float64, pool)
			for doc := range scores {
				scores[doc] = float64(gradeOf(query, doc)) + noise[intentOf(query)]*rng.NormFloat64()
			}
			slices.SortFunc(docs, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
			for rank, doc := range docs[:depth] {
				fmt.Fprintf(out, "q%d Q0 d%d %d %.4f %s\n", query, doc, rank+1, scores[doc], tag)
			}
		}
	}
}
