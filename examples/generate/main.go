// Command generate writes the synthetic example files into the current folder.
// The same seed always gives the same bytes.
package main

import (
	"bytes"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
)

var files = map[string]func(*rand.Rand, *bytes.Buffer){"clicks.csv": clicks, "launch.csv": launch, "search.csv": search}

func main() {
	for name := range files {
		if err := os.WriteFile(name, content(name), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

func content(name string) []byte {
	var out bytes.Buffer
	files[name](rand.New(rand.NewPCG(1, 1)), &out)
	return out.Bytes()
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// clicks has two models that see each row's true odds through noise, pred_b through more.
func clicks(rng *rand.Rand, out *bytes.Buffer) {
	fmt.Fprintln(out, "label,pred,pred_b,user,country")
	for range 2000 {
		user := rng.IntN(100)
		logit := -2 + float64(user%5)/4 + rng.NormFloat64()
		label := math.Floor(rng.Float64() + sigmoid(logit))
		pred := sigmoid(logit + 0.3*rng.NormFloat64())
		predB := sigmoid(logit + rng.NormFloat64())
		country := []string{"BR", "DE", "IN"}[user%3]
		fmt.Fprintf(out, "%.0f,%.5f,%.5f,u%d,%s\n", label, pred, predB, user, country)
	}
}

// launch has a new model that is better than the old, but lost on phones in Germany. In week 2 more of the rows are of phones, on which few click.
func launch(rng *rand.Rand, out *bytes.Buffer) {
	fmt.Fprintln(out, "week,label,old,new,country,device,price")
	for row := range 8000 {
		week := 1 + row/4000
		country := []string{"BR", "DE", "IN", "JP", "US"}[rng.IntN(5)]
		device, logit := "desktop", 1.2*rng.NormFloat64()
		if rng.Float64() < 0.3*float64(week) {
			device, logit = "phone", logit-1
		}
		label := math.Floor(rng.Float64() + sigmoid(logit))
		noise := 0.2
		if country == "DE" && device == "phone" {
			noise = 2.5
		}
		old := 0.001 + 0.998*sigmoid(logit+rng.NormFloat64())
		challenger := 0.001 + 0.998*sigmoid(logit+noise*rng.NormFloat64())
		fmt.Fprintf(out, "%d,%.0f,%.3f,%.3f,%s,%s,%d\n", week, label, old, challenger, country, device, 1+rng.IntN(99))
	}
}

// search has grades from 0 to 3 for the results of each query.
func search(rng *rand.Rand, out *bytes.Buffer) {
	fmt.Fprintln(out, "query,label,pred")
	for query := range 40 {
		for range 10 + rng.IntN(20) {
			grade := min(rng.IntN(4), rng.IntN(4))
			fmt.Fprintf(out, "q%d,%d,%.4f\n", query, grade, 0.6*float64(grade)+rng.NormFloat64())
		}
	}
}
