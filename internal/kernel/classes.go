package kernel

// CountBefore adds 1 to counts[i] where a class's scores[i] ranks before own[i], the score of the class labels[i].
// Of equal scores, the lower class comes first.
func CountBefore(counts, scores, own, labels []float64, class float64) {
	n := bulk(len(counts), 4)
	if n > 0 {
		countBeforeAVX2(counts[:n], scores[:n], own[:n], labels[:n], class)
	}
	countBeforeGo(counts[n:], scores[n:], own[n:], labels[n:], class)
}

func countBeforeGo(counts, scores, own, labels []float64, class float64) {
	for i := range counts {
		counts[i] += float64(Bit(scores[i] > own[i]) | Bit(scores[i] == own[i])&Bit(class < labels[i]))
	}
}

// KeepBest sets top[i] to scores[i] and best[i] to class, wherever scores[i] is above top[i].
func KeepBest(best, top, scores []float64, class float64) {
	n := bulk(len(best), 4)
	if n > 0 {
		keepBestAVX2(best[:n], top[:n], scores[:n], class)
	}
	keepBestGo(best[n:], top[n:], scores[n:], class)
}

func keepBestGo(best, top, scores []float64, class float64) {
	for i := range best {
		if scores[i] > top[i] {
			best[i] = class
			top[i] = scores[i]
		}
	}
}
