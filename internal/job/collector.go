package job

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

var collector struct {
	sync.Mutex
	cap, limit int64
}

// LimitCollector tells the process's garbage collector of a cap. Its limit then follows the live heap.
func LimitCollector(bytes int64) {
	collector.Lock()
	first := collector.limit == 0
	changed := bytes != collector.cap
	collector.cap = bytes
	collector.Unlock()
	if changed {
		fitCollector()
	}
	if first {
		afterEachCollection(fitCollector)
	}
}

func afterEachCollection(do func()) {
	garbage := new(*byte) // A pointer, so that it shares its memory with nothing.
	runtime.AddCleanup(garbage, func(do func()) {
		do()
		afterEachCollection(do)
	}, do)
}

func fitCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	collector.Lock()
	defer collector.Unlock()
	limit := collectorLimit(collector.cap, int64(live[0].Value.Uint64()))
	if limit != collector.limit { // Setting it stops the world.
		collector.limit = limit
		debug.SetMemoryLimit(limit)
	}
}

// collectorLimit is a little under the cap. When live memory comes near that, the collector would
// run without pause, so it then gets some room for garbage, though never far past the cap.
func collectorLimit(limit, live int64) int64 {
	const least, room, past = 48 << 20, 48 << 20, 32 << 20
	usual := max(limit/10*9, least)
	if live+room <= usual {
		return usual
	}
	return max(usual, min(live+room, limit+past))
}
