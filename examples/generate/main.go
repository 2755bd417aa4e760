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
	"path/filepath"
)

var files = map[string]func(*rand.Rand, *bytes.Buffer){
	"clicks.csv": clicks, "feed.csv": feed, "launch.csv": launch, "search.csv": search,
	"qrels.txt": qrels, "queries.csv": queries, "bm25.run": run("bm25", 1.2, 1.2), "dense.run": run("dense", 0.4, 1.4),
}

func main() {
	for name := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			log.Fatal(err)
		}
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

// feed has two models of three tasks. The new one is better at clicks, and worse at watch time. Only a click can lead to a purchase.
func feed(rng *rand.Rand, out *bytes.Buffer) {
	fmt.Fprintln(out, "user,device,click,buy,watch,click_old,click_new,buy_old,buy_new,watch_old,watch_new")
	noisy := func(v, spread float64) float64 { return v + spread*rng.NormFloat64() }
	for range 1500 {
		user := rng.IntN(300)
		clickLogit, buyLogit, logTime := noisy(-1, 1), noisy(-1, 1), noisy(3, 0.7)
		click := math.Floor(rng.Float64() + sigmoid(clickLogit))
		buy := click * math.Floor(rng.Float64()+sigmoid(buyLogit))
		fmt.Fprintf(out, "u%d,%s,%.0f,%.0f,%.0f,", user, []string{"phone", "tv"}[user%2], click, buy, math.Exp(noisy(logTime, 0.5)))
		fmt.Fprintf(out, "%.3f,%.3f,", sigmoid(noisy(clickLogit, 1)), sigmoid(noisy(clickLogit, 0.3)))
		fmt.Fprintf(out, "%.3f,%.3f,", sigmoid(noisy(buyLogit, 0.5)), sigmoid(noisy(buyLogit, 0.5)))
		fmt.Fprintf(out, "%.1f,%.1f\n", math.Exp(noisy(logTime, 0.2)), math.Exp(noisy(logTime, 0.4)))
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
