#!/usr/bin/env bash
# Prints, from a CPU profile of each in-memory workload, the share of the work that is outside the parallel tasks.
set -euo pipefail
cd "$(dirname "$0")"
out=$(mktemp -d)
trap 'rm -r "$out"' EXIT
go test -c -o "$out/bench" .
share() { go tool pprof -top -nodefraction=0 -unit=ms "$@" "$out/bench" "$out/cpu" 2>/dev/null | sed -n 's/.*accounting for \([0-9.]*\).*/\1/p'; }
tasks='largeBatch..pass\.func|partitionSpan|newCurve\.func|Walk\.func[0-9]'
for workload in auc ap binned-auc gauc ndcg; do
  "$out/bench" -test.run '^$' -test.bench "Evaluate/$workload\$" -test.benchtime 3s -test.cpuprofile "$out/cpu" >/dev/null
  serial=$(share -focus 'assay\.Evaluate' -ignore "$tasks") parallel=$(share -focus "$tasks") locked=$(share -focus 'markTable..note')
  awk -v w="$workload" -v s="$serial" -v p="$parallel" -v l="$locked" \
    'BEGIN { printf "%s: %.1f%% serial, %.1f%% under one of 16 locks\n", w, 100*s/(s+p), 100*l/(s+p) }'
done
