package join

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/dustin/go-humanize"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/batch"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/exchange"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/park"
	"github.com/assay-eval/assay/internal/spill"
	"github.com/assay-eval/assay/internal/table/tabletest"
)

// gathered is the rows that a join passed on, as text, by their place.
type gathered struct {
	mu   sync.Mutex
	rows map[assay.Position]string
}

func (g *gathered) add(spell func(b *assay.Batch, i int) string) func(assay.Batch) error {
	g.rows = map[assay.Position]string{}
	return func(b assay.Batch) error {
		g.mu.Lock()
		defer g.mu.Unlock()
		for i := range b.Len() {
			g.rows[assay.Position{Order: b.Position.Order, Row: b.Position.Row + int64(i)}] += spell(&b, i)
		}
		return nil
	}
}

func (g *gathered) inOrder() (rows []string) {
	for _, place := range slices.SortedFunc(maps.Keys(g.rows), park.ComparePositions) {
		rows = append(rows, g.rows[place])
	}
	return rows
}

func textIn(c assay.Column, i int) string { return column.Unwrap(c).Text(i) }

// capSometimes leaves a join no memory, a little, or all that it wants, and checks that it gives all back.
func capSometimes(t *testing.T, rng *rand.Rand, data *Data) {
	limit := []int64{1 << 10, 400 << 10, 1 << 30}[rng.IntN(3)]
	store := spill.New(limit, t.TempDir())
	data.Pool = exchange.NewPool(store)
	data.Pool.LeastWork = 1 << 9
	data.Threads = 1 + rng.IntN(3)
	t.Cleanup(func() {
		data.Pool.Close()
		if !store.Reserve(int(limit/10*4)) || store.Reserve(1) {
			t.Error("the store's count is off")
		}
	})
}

func shuffled[T any](rng *rand.Rand, values []T) []T {
	values = slices.Clone(values)
	rng.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
	return values
}

func TestEachKeyGetsItsScore(t *testing.T) {
	for seed := range uint64(30) {
		rng := rand.New(rand.NewPCG(seed, 0))
		ids := make([]string, 1+rng.IntN(6000))
		scoreOf := map[string]string{}
		for i := range ids {
			ids[i] = strconv.Itoa(i - 5)
			if seed%2 == 1 && rng.IntN(2) == 0 {
				ids[i] = "0" + ids[i] + strings.Repeat("x", 40_000*kernel.Bit(rng.IntN(2000) == 0))
			}
			scoreOf[ids[i]] = strconv.Itoa(i)
		}
		sideIDs := ids
		if seed%3 > 0 {
			sideIDs = shuffled(rng, ids)
		}
		var scores, want []string
		for i := range ids {
			scores = append(scores, scoreOf[sideIDs[i]])
			want = append(want, ids[i]+" "+scoreOf[ids[i]])
		}
		files := fakeFiles{"data": {"id": strings.Join(ids, " ")}, "side": {"id": strings.Join(sideIDs, " "), "p": strings.Join(scores, " ")}}
		var got gathered
		data := files.data(batch.Names{}, got.add(func(b *assay.Batch, i int) string { return textIn(b.Columns[0], i) + " " + textIn(b.Pred[0], i) }))
		capSometimes(t, rng, data)
		if err := files.byKey(t.Context(), data); err != nil || !slices.Equal(got.inOrder(), want) {
			t.Fatalf("seed %d: the rows differ, or %v", seed, err)
		}

		// Of many repeats, the first is named.
		later := slices.Concat(ids, shuffled(rng, ids))
		files["data"]["id"] = strings.Join(later, " ")
		wantErr := fmt.Sprintf(`data:%d: column "id": %s`, len(ids)+1, repeated(later[len(ids)]))
		tabletest.Check(t, fmt.Sprint(files.byKey(t.Context(), data)), wantErr)
	}
}

type judgedRow struct{ query, doc, value string }

func columnsOfRows(rows []judgedRow, valueName string) map[string]string {
	var queries, docs, values []string
	for _, r := range rows {
		queries = append(queries, r.query)
		docs = append(docs, r.doc)
		values = append(values, r.value)
	}
	return map[string]string{"query": strings.Join(queries, " "), "doc": strings.Join(docs, " "), valueName: strings.Join(values, " ")}
}

// joinPlainly gives what ByDocument should, for a run that has every query.
func joinPlainly(run, qrels []judgedRow) (rows []string) {
	var queries []string
	docs := map[string][]string{}
	grades := map[string]map[string]string{}
	for _, r := range run {
		if docs[r.query] == nil {
			queries = append(queries, r.query)
			grades[r.query] = map[string]string{}
		}
		docs[r.query] = append(docs[r.query], r.doc)
	}
	for _, r := range qrels {
		grades[r.query][r.doc] = r.value
	}
	for _, ids := range docs {
		slices.Sort(ids)
	}
	for _, r := range run {
		place, _ := slices.BinarySearch(docs[r.query], r.doc)
		grade, judged := grades[r.query][r.doc]
		delete(grades[r.query], r.doc)
		rows = append(rows, fmt.Sprint(r.query, " ", cmp.Or(grade, "0"), " ", place, " ", kernel.Bit(!judged)))
	}
	for _, query := range queries {
		for _, doc := range slices.Sorted(maps.Keys(grades[query])) {
			rows = append(rows, fmt.Sprint(query, " ", grades[query][doc], " 0 ", assay.Unretrieved))
		}
	}
	return rows
}

func TestEachDocumentGetsItsGradeAndPlace(t *testing.T) {
	for seed := range uint64(20) {
		rng := rand.New(rand.NewPCG(seed, 0))
		var run, qrels []judgedRow
		most := []int{3, 1500}[seed%2]
		prefix := []string{"", "collection-0000-"}[rng.IntN(2)]
		for q := range 1 + rng.IntN(6000/most) {
			query := fmt.Sprint("q", q)
			for _, d := range rng.Perm(2 * most)[:1+rng.IntN(most)] {
				run = append(run, judgedRow{query, fmt.Sprint(prefix, d), "1"})
			}
			for _, d := range rng.Perm(2 * most)[:1+rng.IntN(most)] {
				qrels = append(qrels, judgedRow{query, fmt.Sprint(prefix, d), strconv.Itoa(rng.IntN(4))})
			}
		}
		if seed%3 == 0 {
			run = shuffled(rng, run)
			qrels = shuffled(rng, qrels)
		}
		files := fakeFiles{"data": columnsOfRows(run, "p"), "qrels": columnsOfRows(qrels, "label")}
		var got gathered
		data := files.data(batch.Names{Pred: []string{"p"}}, got.add(func(b *assay.Batch, i int) string {
			return fmt.Sprint(textIn(b.Group, i), " ", textIn(b.Label, i), " ", b.DocOrder[i], " ", b.Judgements[i])
		}))
		capSometimes(t, rng, data)
		data.Pool.LeastWork = 600 * most // A query must fit.
		if err := ByDocument(t.Context(), data, Run{Qrels: "qrels"}); err != nil || !slices.Equal(got.inOrder(), joinPlainly(run, qrels)) {
			t.Fatalf("seed %d: the rows differ, or %v", seed, err)
		}
	}
}

func TestAQueryTooLargeForTheCap(t *testing.T) {
	docs := make([]string, 3000)
	for i := range docs {
		docs[i] = fmt.Sprintf("%04d", i)
	}
	files := fakeFiles{"data": {"doc": strings.Join(docs, " ")}}
	data := files.data(batch.Names{}, func(assay.Batch) error { return nil })
	under := func(limit uint64) error {
		data.Pool = exchange.NewPool(spill.New(int64(limit), t.TempDir()))
		data.Pool.LeastWork = 1 << 9
		return ByDocument(t.Context(), data, Run{})
	}
	_, size, _ := strings.Cut(fmt.Sprint(under(1<<10)), "raise it to ")
	enough, err := humanize.ParseBytes(size)
	if err != nil {
		t.Fatalf("no size is named: %v", err)
	}
	if err := under(enough); err != nil {
		t.Errorf("%s is not enough: %v", size, err)
	}
}

func TestSorter(t *testing.T) {
	var s sorter
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 0))
		var d documents
		longest := 1 + rng.IntN(30)
		letters := 1 + rng.IntN(5)
		for row := range rng.IntN(600) {
			id := make([]byte, rng.IntN(longest))
			for i := range id {
				id[i] = "\x00a\xffb0"[rng.IntN(letters)]
			}
			d.ids = append(d.ids, string(id))
			d.rows = append(d.rows, ref(row))
		}
		repeats := s.sort(&d)
		want := slices.Sorted(slices.Values(d.order))
		slices.SortStableFunc(want, func(a, b uint32) int { return strings.Compare(d.ids[a], d.ids[b]) })
		if !slices.Equal(d.order, want) || len(slices.Compact(slices.Sorted(slices.Values(d.order)))) != len(d.ids) || repeats == isKey(d.ids) {
			t.Fatalf("seed %d: the order is wrong, or that repeats is %v", seed, repeats)
		}
	}
}
